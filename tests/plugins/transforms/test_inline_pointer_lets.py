from transforming import assert_transforms


def test_indices_are_evaluated_once():
    assert_transforms(
        "inline_pointer_lets",
        """
        struct S { list: array<vec2f, 4> }
        fn f(p: ptr<function, S>, n: i32) {
          var i = n;
          let list = &p.list;
          let item = &list[i + 1];
          let fixed = &(*list)[n];
          i = 0;
          item.x = (*&*fixed).y;
        }
        """,
        """
        fn f(p: ptr<function, S>, n: i32) {
          var i: i32 = n
          let index = i + 1
          i = 0
          p.list[index].x = p.list[n].y
        }
        """,
        function="f",
    )

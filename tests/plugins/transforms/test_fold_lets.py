from transforming import assert_transforms, assert_unchanged


def test_copies_and_loop_tests():
    assert_transforms(
        "fold_lets",
        """
        fn f(n: i32) -> i32 {
          var i = 0;
          let limit = n;
          loop { let x = i; let more = x < limit; if more {} else { break; } let y = i; i = y + 1; }
          return i;
        }
        """,
        """
        fn f(n: i32) -> i32 {
          var i: i32 = 0
          loop {
            if i < n {
            } else {
              break
            }
            i = i + 1
          }
          return i
        }
        """,
    )


def test_lets_that_say_something_stay():
    assert_unchanged(
        "fold_lets",
        """
        fn f(n: i32) -> i32 {
          let radius = 2;
          let area = n * n;
          let twice = n;
          return radius + area + twice + twice;
        }
        """,
    )


def test_a_value_is_not_moved_past_a_write():
    assert_unchanged(
        "fold_lets",
        """
        var<private> x: i32;
        fn bump() -> i32 { x++; return x; }
        fn stored() -> i32 { let old = x; x = 1; return old; }
        fn called() -> i32 { let old = x; let other = bump(); return old + other; }
        fn looped() { let old = x; while x < old + 3 { x++; } }
        fn nested(c: bool) -> i32 { let old = x; if c { x = 1; return old; } return 0; }
        """,
    )


def test_a_chain_of_copies_stops_at_a_write():
    assert_transforms(
        "fold_lets",
        """
        fn f() -> i32 { var x = 1; let a = x; let b = a; x = 2; return b; }
        """,
        """
        fn f() -> i32 {
          var x: i32 = 1
          let b = x
          x = 2
          return b
        }
        """,
    )

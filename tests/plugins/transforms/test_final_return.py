from transforming import assert_transforms, assert_unchanged


def test_a_loop_that_returns_gets_one_after_it():
    source = "fn f(n: i32) -> i32 { loop { return n; } }"
    expected = """
        fn f(n: i32) -> i32 {
          loop {
            return n
          }
          return i32()
        }"""
    assert_transforms("final_return", source, expected)


def test_branches_that_all_return_need_none():
    source = "fn f(n: i32) -> i32 { if n > 0 { return 1; } else { { return 2; } } }"
    assert_unchanged("final_return", source)

from transforming import assert_transforms, assert_unchanged

SOURCE = """
    fn g(n: u32) -> bool { return n > 3; }
    fn f(n: u32) -> bool { return (n > 0 && g(n)) || n == 9; }"""


def test_hlsl_2018_guards_a_call_but_not_a_comparison():
    options = {"hlsl_version": 2018}
    expected = """
        fn f(n: u32) -> bool {
          var both: bool = n > 0u
          if both {
            both = g(n)
          }
          return both || (n == 9u)
        }"""
    assert_transforms("short_circuits", SOURCE, expected, function="f", options=options)


def test_hlsl_2021_needs_nothing():
    assert_unchanged("short_circuits", SOURCE)

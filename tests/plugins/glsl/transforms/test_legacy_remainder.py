from transforming import assert_transforms


def test_it_is_what_the_quotient_leaves():
    source = "@fragment fn main() { var a = 7; var b = 2; a = a % b; }"
    expected = """
        @fragment
        fn main() {
          var a: i32 = 7
          var b: i32 = 2
          let dividend = a
          let divisor = b
          a = dividend - ((dividend / divisor) * divisor)
        }"""
    options = {"version": 100}
    assert_transforms("glsl_legacy_remainder", source, expected, target="glsl", options=options)

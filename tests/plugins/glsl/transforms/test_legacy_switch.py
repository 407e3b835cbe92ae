from transforming import assert_transforms


def test_cases_become_a_chain_of_ifs():
    source = """
        @fragment fn main() {
            var n = 1;
            switch n { case 1, 2: { n = 3; } default: { n = 4; } }
        }"""
    expected = """
        @fragment
        fn main() {
          var n: i32 = 1
          let selector = n
          if (selector == 1) || (selector == 2) {
            n = 3
          } else {
            n = 4
          }
        }"""
    options = {"version": 100}
    assert_transforms("glsl_legacy_switch", source, expected, target="glsl", options=options)

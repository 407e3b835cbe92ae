from transforming import assert_transforms


def test_a_while_loop_gets_a_counter():
    source = "@fragment fn main() { var x = 1.0; while x < 9 { x *= 2; } }"
    expected = """
        @fragment
        fn main() {
          var x: f32 = 1.0
          loop {
            setup {
              var i: u32 = 0u
            }
            while i < 65535u
            if !(x < 9.0) {
              break
            }
            x = x * 2.0
            continuing {
              i = i + 1u
            }
          }
        }"""
    names = ["lower_continuing", "glsl_legacy_loops"]
    options = {"version": 100}
    assert_transforms(names, source, expected, target="glsl", options=options)

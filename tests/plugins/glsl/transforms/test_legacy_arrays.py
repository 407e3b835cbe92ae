from transforming import assert_transforms


def test_a_long_array_is_copied_by_a_loop():
    source = """#version 460
        float a[8];
        void main() { float b[8] = a; }"""
    expected = """
        fn main() {
          var b: array<f32, 8>
          loop {
            setup {
              var i: u32 = 0u
            }
            while i < 8u
            b[i] = a[i]
            continuing {
              i = i + 1u
            }
          }
        }"""
    options = {"version": 100}
    assert_transforms(
        "glsl_legacy_arrays",
        source,
        expected,
        function="main",
        target="glsl",
        language="frag",
        options=options,
    )

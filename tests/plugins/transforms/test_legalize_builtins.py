from transforming import assert_transforms


def test_a_floored_remainder_is_polyfilled():
    source = """#version 460
        void main() { float x = 5.0; x = mod(x, 2.0); }"""
    expected = """
        fn floorMod_f32(a: f32, b: f32) -> f32 {
          return a - (b * floor(a / b))
        }

        @compute @workgroup_size(1u, 1u, 1u)
        fn main() {
          var x: f32 = 5.0
          x = floorMod_f32(x, 2.0)
        }"""
    assert_transforms("legalize_builtins", source, expected, language="comp", target="wgsl")

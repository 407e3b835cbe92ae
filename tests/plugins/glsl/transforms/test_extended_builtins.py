from transforming import assert_transforms


def test_a_floored_remainder_is_mod():
    source = """#version 460
        void main() { float x = 5.0; x = mod(x, 2.0); }"""
    expected = """
        fn main() {
          var x: f32 = 5.0
          x = $mod(x, 2.0)
        }"""
    assert_transforms(
        "glsl_extended_builtins", source, expected, function="main", target="glsl", language="comp"
    )

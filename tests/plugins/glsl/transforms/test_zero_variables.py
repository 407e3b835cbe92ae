from transforming import assert_transforms


def test_a_variable_with_no_value_starts_at_zero():
    source = """#version 460
        void main() { float x; x += 1.0; }"""
    expected = """
        fn main() {
          var x: f32 = f32()
          x = x + 1.0
        }"""
    options = {"zero_variables": True}
    assert_transforms(
        "glsl_zero_variables",
        source,
        expected,
        function="main",
        target="glsl",
        language="comp",
        options=options,
    )

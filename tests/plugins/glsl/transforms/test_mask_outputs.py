from transforming import assert_transforms


def test_a_masked_output_becomes_private():
    source = """#version 460
        layout(location = 0) out vec4 color;
        void main() { color = vec4(1); }"""
    expected = """
        var<private> color: vec4<f32>

        @fragment
        fn main() {
          _ = &color
          color = vec4<f32>(1.0)
        }"""
    names = ["interface_variables", "glsl_mask_outputs"]
    options = {"mask_outputs": [{"location": 0}]}
    assert_transforms(names, source, expected, target="glsl", language="frag", options=options)

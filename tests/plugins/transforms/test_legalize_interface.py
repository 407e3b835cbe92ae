from transforming import assert_transforms


def test_variables_become_parameters_and_a_result():
    source = """#version 460
        layout(location = 0) in vec4 tint;
        layout(location = 0) out vec4 color;
        void main() { color = tint; }"""
    expected = """
        struct main_result { @location(0) color: vec4<f32> }
        var<private> color: vec4<f32>
        var<private> tint: vec4<f32>

        fn main_inner() {
          _ = &color
          color = tint
        }

        @fragment
        fn main(@location(0) tint_in: vec4<f32>) -> main_result {
          tint = tint_in
          main_inner()
          return main_result(color)
        }"""
    assert_transforms("legalize_interface", source, expected, language="frag", target="wgsl")

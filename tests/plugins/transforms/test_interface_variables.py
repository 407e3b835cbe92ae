from transforming import assert_transforms


def test_parameters_and_the_result_become_variables():
    source = "@fragment fn shade(@location(0) tint: vec4f) -> @location(0) vec4f { return tint; }"
    expected = """
        @location(0) var<input> in_tint: vec4<f32>
        @location(0) var<output> out_color: vec4<f32>

        fn shade(tint: vec4<f32>) -> vec4<f32> {
          return tint
        }

        @fragment(shade)
        fn main() {
          let result = shade(in_tint)
          out_color = result
        }"""
    assert_transforms("interface_variables", source, expected, target="glsl")

from transforming import assert_transforms


def test_a_colour_is_read_from_the_output_at_its_location():
    source = """
        enable chromium_experimental_framebuffer_fetch;
        @fragment fn fs(@color(0) last: vec4f) -> @location(0) vec4f { return last; }"""
    expected = """
        var<private> in_last: vec4<f32>
        @location(0) var<output> out_color: vec4<f32>

        fn fs(last: vec4<f32>) -> vec4<f32> {
          return last
        }

        @fragment(fs)
        fn main() {
          in_last = out_color
          let result = fs(in_last)
          out_color = result
        }"""
    names = ["interface_variables", "glsl_framebuffer_fetch"]
    options = {"version": 310}
    assert_transforms(names, source, expected, target="glsl", options=options)

from transforming import assert_transforms


def test_each_member_becomes_a_variable():
    source = """#version 460
        layout(location = 0) in Surface { vec2 uv; float fog; } surface;
        void main() { vec2 x = surface.uv * surface.fog; }"""
    expected = """
        @location(0) var<input> surface_uv: vec2<f32>
        @location(1) var<input> surface_fog: f32

        @fragment
        fn main() {
          var x: vec2<f32> = surface_uv * surface_fog
        }"""
    options = {"flatten_io_blocks": True}
    assert_transforms(
        "glsl_flatten_io_blocks", source, expected, target="glsl", language="frag", options=options
    )

from transforming import assert_transforms


def test_the_sampler_gives_way_to_the_texture():
    source = """#version 460
        layout(binding = 0) uniform texture2D t;
        layout(binding = 0) uniform sampler s;
        void main() { vec4 c = texture(sampler2D(t, s), vec2(0.5)); }"""
    expected = """
        @group(0) @binding(0) var t: texture_2d<f32>
        @group(0) @binding(1) var s: sampler

        @fragment
        fn main() {
          var c: vec4<f32> = imageSample(t, s, vec2<f32>(0.5))
        }"""
    assert_transforms("distinct_bindings", source, expected, language="frag", target="wgsl")

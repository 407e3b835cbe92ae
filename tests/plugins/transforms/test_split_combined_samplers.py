from transforming import assert_transforms


def test_the_sampler_becomes_a_variable_of_its_own():
    source = """#version 460
        layout(binding = 0) uniform sampler2D albedo;
        void main() { vec4 c = texture(albedo, vec2(0.5)); }"""
    expected = """
        @group(0) @binding(0) var albedo: texture_2d<f32>
        @group(0) @binding(500) var albedo_sampler: sampler

        @fragment
        fn main() {
          var c: vec4<f32> = imageSample(albedo, albedo_sampler, vec2<f32>(0.5))
        }"""
    assert_transforms("split_combined_samplers", source, expected, language="frag", target="wgsl")

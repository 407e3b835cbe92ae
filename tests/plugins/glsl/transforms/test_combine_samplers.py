from transforming import assert_transforms


def test_a_pair_becomes_one_variable():
    source = """
        @group(0) @binding(0) var t: texture_2d<f32>;
        @group(0) @binding(1) var s: sampler;
        @fragment fn main() { let c = textureSample(t, s, vec2f()); }"""
    expected = """
        @group(0) @binding(0) var t: combined_texture_2d<f32>

        @fragment
        fn main() {
          let c = $texture(t, vec2<f32>(0.0))
        }"""
    names = ["glsl_plan_slots", "generalize_textures", "glsl_textures", "glsl_combine_samplers"]
    assert_transforms(names, source, expected, target="glsl")

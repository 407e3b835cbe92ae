from transforming import assert_transforms


def test_a_projection_becomes_a_division():
    source = """#version 460
        layout(binding = 0) uniform sampler2D t;
        void main() { vec3 v = vec3(1); vec4 c = textureProj(t, v); }"""
    expected = """
        fn main() {
          var v: vec3<f32> = vec3<f32>(1.0)
          let coords = v
          var c: vec4<f32> = textureSample(t, t_sampler, coords.xy / coords.z)
        }"""
    names = ["split_combined_samplers", "legalize_images"]
    assert_transforms(names, source, expected, function="main", language="frag", target="wgsl")

from transforming import assert_transforms


def test_the_layer_joins_the_coordinates():
    source = """
        @group(0) @binding(0) var t: texture_2d_array<f32>;
        @group(0) @binding(1) var s: sampler;
        fn f(uv: vec2f, layer: i32) -> vec4f { return textureSample(t, s, uv, layer); }"""
    expected = """
        fn f(uv: vec2<f32>, layer: i32) -> vec4<f32> {
          return imageSample(t, s, vec3<f32>(uv, f32(layer)))
        }"""
    assert_transforms("generalize_textures", source, expected, function="f")

from transforming import assert_transforms


def test_a_texture_becomes_three_values():
    assert_transforms(
        "external_textures",
        """
        @group(1) @binding(2) var video: texture_external;
        fn corner(t: texture_external) -> vec4f { return textureLoad(t, textureDimensions(t) - 1); }
        @fragment fn main() -> @location(0) vec4f {
          return corner(video) / f32(textureDimensions(video).x);
        }
        """,
        """
        fn main() -> @location(0) vec4<f32> {
          return corner(video, video_plane1, video_params) / f32(load(video_params.size).x)
        }
        """,
        function="main",
    )


def test_a_plain_texture_is_clamped_to_its_edge():
    assert_transforms(
        "external_textures",
        """
        fn f(t: texture_2d<f32>, s: sampler) -> vec4f {
          return textureSampleBaseClampToEdge(t, s, vec2(1));
        }
        """,
        """
        fn sample_clamped_to_edge(t: texture_2d<f32>, s: sampler, uv: vec2<f32>) -> vec4<f32> {
          let half_texel = vec2<f32>(0.5) / vec2<f32>(textureDimensions(t))
          return textureSampleLevel(t, s, clamp(uv, half_texel, vec2<f32>(1.0) - half_texel), 0.0)
        }

        fn f(t: texture_2d<f32>, s: sampler) -> vec4<f32> {
          return sample_clamped_to_edge(t, s, vec2<f32>(1.0))
        }
        """,
    )

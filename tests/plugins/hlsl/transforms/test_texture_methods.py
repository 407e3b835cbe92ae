import pytest

from gpu import check, draw
from hlsl import hlsl
from transforming import assert_transforms


def test_coordinates_are_joined_and_the_bias_is_clamped():
    source = """
        @group(0) @binding(0) var t: texture_2d_array<f32>;
        @group(0) @binding(1) var s: sampler;
        @group(0) @binding(2) var image: texture_storage_2d<r32float, write>;
        fn f(uv: vec2f, xy: vec2u, n: i32) {
            let a = textureSampleBias(t, s, uv, n, uv.x, vec2(1, -1));
            let b = textureGather(2, t, s, uv, 0);
            textureStore(image, xy, a + b + textureLoad(t, xy, n, textureNumLevels(t)));
        }"""
    expected = """
        @group(0) @binding(0) var t: texture_2d_array<f32>
        @group(0) @binding(1) var s: sampler
        @group(0) @binding(2) var image: texture_storage_2d<r32float, write>

        fn level_dimensions_2d_array(t_1: texture_2d_array<f32>, level: u32) -> vec4<u32> {
          var results: vec4<u32>
          t_1.$GetDimensions(level, &results.x, &results.y, &results.z, &results.w)
          return results
        }

        fn f(uv: vec2<f32>, xy: vec2<u32>, n: i32) {
          let a = t.$SampleBias(s, vec3<f32>(uv, f32(n)), clamp(uv.x, -16.0, 15.99), vec2<i32>(1, -1))
          let b = t.$GatherBlue(s, vec3<f32>(uv, 0.0))
          $assignment($subscript(image, xy), a + b + t.$Load(vec4<i32>(vec2<i32>(xy), n, i32(level_dimensions_2d_array(t, 0u).w))))
        }"""  # noqa: E501
    assert_transforms(["generalize_textures", "texture_methods"], source, expected)


def compute(declarations, body):
    return f"""
        {declarations}
        @group(0) @binding(0) var<storage, read_write> seen: array<vec4f, 4>;
        @compute @workgroup_size(1) fn main() {{ {body} }}"""


@pytest.mark.parametrize(
    ("type", "size", "layers", "expected"),
    [
        ("texture_2d<f32>", [8, 4], "0u", [4, 2, 0, 3]),
        ("texture_2d_array<u32>", [8, 4, 5], "textureNumLayers(t)", [4, 2, 5, 3]),
        ("texture_cube_array<f32>", [8, 8, 12], "textureNumLayers(t)", [4, 4, 2, 3]),
        ("texture_depth_cube", [8, 8, 6], "0u", [4, 4, 0, 3]),
        ("texture_3d<i32>", [8, 4, 16], "textureDimensions(t).z", [4, 2, 16, 3]),
    ],
)
def test_queries(type, size, layers, expected):
    source = compute(
        f"@group(0) @binding(1) var t: {type};",
        f"seen[0] = vec4f(vec4(textureDimensions(t, 1).xy, {layers}, textureNumLevels(t)));",
    )
    hlsl(source)
    assert draw(source, {"inputs": {"t": {"size": size, "mips": 3}}})["seen"][0] == expected


def test_sampling_agrees_with_the_reference():
    source = compute(
        """
        @group(0) @binding(1) var t: texture_2d_array<f32>;
        @group(0) @binding(2) var s: sampler;""",
        """
        let uv = vec2f(0.3, 0.7);
        seen[0] = textureSampleLevel(t, s, uv, 1, 1, vec2(1, -2));
        seen[1] = textureSampleGrad(t, s, uv, 2u, vec2f(0.5, 0), vec2f(0, 0.5));
        seen[2] = textureGather(1, t, s, uv, 1);
        seen[3] = textureLoad(t, vec2(3, 1), 2, 1);""",
    )
    check(source, 'inputs.t = { generate = "coordinates", size = [8, 8, 3], mips = true }')


def test_depth_comparisons():
    source = compute(
        """
        @group(0) @binding(1) var t: texture_depth_2d;
        @group(0) @binding(2) var s: sampler_comparison;""",
        """
        seen[0] = textureGatherCompare(t, s, vec2f(0.5), 0.25);
        seen[1].x = textureSampleCompareLevel(t, s, vec2f(0.75), 0.25);
        seen[1].y = textureLoad(t, vec2(0, 1), 0);""",
    )
    seen = draw(source, "inputs.t = [[0.125, 0.5], [0.0625, 0.75]]")["seen"]
    assert seen[:2] == [[0, 1, 1, 0], [1, 0.0625, 0, 0]]


@pytest.mark.parametrize("format", ["hlsl", "spirv"])
def test_storage_textures(format):
    source = """
        @group(0) @binding(0) var a: texture_storage_2d<rg32sint, read>;
        @group(0) @binding(1) var b: texture_storage_2d_array<r32sint, read_write>;
        @compute @workgroup_size(1) fn main() {
            let sum = textureLoad(a, vec2(0, 0)).yyyy + textureLoad(b, vec2(0, 0), 0);
            textureStore(b, vec2(1, 0), 1, sum);
        }"""
    keys = "inputs.a = [[[1, -2]]]\ninputs.b = [[[10, 20]], [[30, 40]]]"
    assert draw(source, keys, format)["b"].ravel().tolist() == [10, 20, 30, 8]


def test_declarations():
    source = """
        @group(0) @binding(0) var a: texture_storage_2d<rgba8unorm, write>;
        @group(0) @binding(1) var b: texture_storage_3d<rgba16sint, read>;
        @group(0) @binding(2) var c: texture_depth_multisampled_2d;"""
    assert hlsl(source).code.startswith(
        "RWTexture2D<unorm float4> a : register(u0, space0);\n"
        "Texture3D<int4> b : register(t1, space0);\n"
        "Texture2DMS<float> c : register(t2, space0);\n"
    )
    vulkan = hlsl(source, vulkan=True).code
    assert '[[vk::binding(1, 0), vk::image_format("rgba16i")]] RWTexture3D<int4> b;' in vulkan

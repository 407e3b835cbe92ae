import pytest

from hlsl import hlsl, refusal
from transforming import assert_transforms

HEAD = """
    struct Light { colour: vec3f, range: f32, uv: vec2f }
    struct Scene { view: mat2x2f, lights: array<Light, 4>, weights: array<f32, 4> }
    @group(0) @binding(0) var<uniform> scene: Scene;
"""


def test_a_known_place_in_a_register_is_read_directly():
    source = HEAD + "fn f(i: u32) -> vec2f { return scene.lights[i].range * scene.view[1]; }"
    expected = """
        fn f(i: u32) -> vec2<f32> {
          return load(scene[1u + (i * 2u)]).w * scene[0u].zw
        }"""
    assert_transforms("uniform_buffers", source, expected, function="f")


def test_other_reads_go_through_functions():
    source = HEAD + "fn f(i: u32) -> mat2x2f { return scene.weights[i] * scene.view; }"
    expected = """
        struct Light { colour: vec3<f32>, range: f32, uv: vec2<f32> }
        struct Scene { view: mat2x2<f32>, lights: array<Light, 4>, weights: array<f32, 4> }
        @group(0) @binding(0) var<uniform> scene: array<vec4<f32>, 10>

        fn load_scene_f32(offset: u32) -> f32 {
          return scene[offset / 16u][(offset / 4u) % 4u]
        }

        fn load_scene_mat2x2(index: u32) -> mat2x2<f32> {
          var value: mat2x2<f32>
          value[0u] = scene[index].xy
          value[1u] = scene[index].zw
          return value
        }

        fn f(i: u32) -> mat2x2<f32> {
          return load_scene_f32(144u + (i * 4u)) * load_scene_mat2x2(0u)
        }"""
    assert_transforms("uniform_buffers", source, expected)


def test_a_buffer_that_no_cbuffer_can_hold_is_refused():
    source = """
        @group(0) @binding(0) var<uniform> big: array<vec4f, {}>;
        @fragment fn main() -> @location(0) vec4f {{ return big[4095]; }}"""
    hlsl(source.format(4096))
    assert "'big' has 65552 bytes" in refusal(source.format(4097)).message


@pytest.mark.parametrize(
    ("value", "declared"), [("s.x", "float4 s[1];"), ("s.x + f32(s.n)", "uint4 s[1];")]
)
def test_registers_are_floats_unless_something_else_is_read(value, declared):
    source = f"""
        struct S {{ x: f32, n: u32 }}
        @group(0) @binding(0) var<uniform> s: S;
        fn f() -> f32 {{ return {value}; }}"""
    assert declared in hlsl(source).code

import pytest

from hlsl import hlsl
from transforming import assert_transforms, assert_unchanged

TYPED = {"typed_cbuffers": True}
SOURCE = """
    struct Scene { time: f32, size: vec2u, normal: mat3x3f, points: array<vec3f, 2> }
    @group(0) @binding(0) var<uniform> scene: Scene;
    fn f(i: u32) -> vec3f { return scene.normal * scene.points[i]; }"""


def test_gaps_elements_and_columns_are_padded():
    expected = """
        struct Scene { time: f32, size: vec2<u32>, normal: mat3x3<f32>, points: array<vec3<f32>, 2> }
        struct f32x3_element { value: vec3<f32>, pad_at_12: u32 }
        struct Scene_padded { time: f32, pad_at_4: u32, size: vec2<u32>, normal: mat3x4<f32>, points: array<f32x3_element, 2> }
        @group(0) @binding(0) var<uniform> scene: Scene_padded

        fn unpadded_mat3x3(padded: mat3x4<f32>) -> mat3x3<f32> {
          var value: mat3x3<f32>
          value[0u] = padded[0u].xyz
          value[1u] = padded[1u].xyz
          value[2u] = padded[2u].xyz
          return value
        }

        fn f(i: u32) -> vec3<f32> {
          return unpadded_mat3x3(scene.normal) * scene.points[i].value
        }"""  # noqa: E501
    assert_transforms("typed_cbuffers", SOURCE, expected, options=TYPED)


def test_it_is_off_by_default():
    assert_unchanged("typed_cbuffers", SOURCE)


def test_members_are_read_by_name():
    assert "scene.points[min(i, 1u)].value" in hlsl(SOURCE, **TYPED).code


@pytest.mark.parametrize(
    "members", ["m: mat2x2f", "a: array<f32, 4>", "h: f16", "a: f32, b: Small", "b: Small, a: f32"]
)
def test_a_layout_that_padding_cannot_give_stays_raw(members):
    source = f"""
        enable f16;
        struct Small {{ x: f32 }}
        struct S {{ {members} }}
        @group(0) @binding(0) var<uniform> s: S;
        fn f() -> S {{ return s; }}"""
    assert "4 s[1];" in hlsl(source, **TYPED).code

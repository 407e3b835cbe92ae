import math

import pytest

from gpu import run_wgsl
from hlsl import hlsl, places
from transforming import assert_transforms

SOURCE = """
    struct Push { scale: f32, size: vec2u, tint: vec3f }
    var<immediate> push: Push;
    @compute @workgroup_size(1) fn main() { let s = push.scale; }"""


def test_the_value_is_assembled_first():
    expected = """
        struct Push { scale: f32, size: vec2<u32>, tint: vec3<f32> }
        var<private> push: Push
        var<uniform> immediates: array<vec4<u32>, 2>

        @compute @workgroup_size(1, 1, 1)
        fn main() {
          push = Push(bitcast<f32>(load(immediates[0u]).x), immediates[0u].zw, bitcast<vec3<f32>>(immediates[1u].xyz))
          let s = push.scale
        }"""  # noqa: E501
    assert_transforms(["wrap_entry_point", "immediate_data"], SOURCE, expected)


def test_the_cbuffer_is_at_the_given_place():
    made = hlsl(SOURCE, immediates={"space": 9, "register": 2})
    assert "cbuffer immediates : register(b2, space9) {\n    uint4 immediates[2];" in made.code
    assert places(made) == {"immediates": "b2 space9"}


def test_vulkan_gets_a_push_constant_block_and_no_cbuffer():
    made = hlsl(SOURCE, vulkan=True)
    assert "[[vk::push_constant]]" in made.code
    assert places(made) == {}


@pytest.mark.parametrize("vulkan", [False, True])
def test_every_width_arrives(vulkan):
    source = """
        enable f16;
        struct Inner { a: i16, b: vec3<u16>, c: f64 }
        struct Push {
            h: f16, i: u16, wide: i64, across: vec3<f64>, inner: Inner, m: mat3x3h, last: vec2<u64>,
        }
        var<immediate> push: Push;
        @group(0) @binding(0) var<storage, read_write> copy: Push;
        @compute @workgroup_size(1) fn main() { copy = push; }"""
    value = {
        "h": -1.5,
        "i": 65535,
        "wide": -(2**40) - 3,
        "across": [0.1, -2e200, 3.0],
        "inner": {"a": -32768, "b": [1, 2, 40000], "c": math.pi},
        "m": [[1, 2, 3], [4, 5, 6], [7, 8, 9]],
        "last": [2**63 + 1, 2**32],
    }
    options = {"extra_scalars": True, "vulkan": vulkan}
    hlsl(source, **options)
    assert run_wgsl(source, immediates=value, options=options)["copy"] == value

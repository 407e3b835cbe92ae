import pytest

from gpu import run_wgsl
from hlsl import hlsl, places
from transforming import assert_transforms

SOURCE = """
    @group(0) @binding(0) var<storage, read_write> seen: vec3u;
    @compute @workgroup_size(1) fn main(@builtin(num_workgroups) n: vec3u) { seen = n; }"""


def test_the_input_becomes_a_cbuffer():
    expected = """
        @group(0) @binding(0) var<storage, read_write> seen: vec3<u32>
        var<uniform> num_workgroups: vec3<u32>

        fn main_body(n: vec3<u32>) {
          seen = n
        }

        @compute @workgroup_size(1, 1, 1)
        fn main() {
          main_body(num_workgroups)
        }"""
    assert_transforms(["wrap_entry_point", "num_workgroups"], SOURCE, expected)


def test_it_has_a_free_register_or_the_given_one():
    assert places(hlsl(SOURCE))["num_workgroups"] == "b1001 space0"
    moved = hlsl(SOURCE, num_workgroups={"space": 2, "register": 0})
    assert "cbuffer num_workgroups : register(b0, space2)" in moved.code


def test_vulkan_has_its_own():
    assert hlsl(SOURCE, vulkan=True).reflection["hidden"] == []


@pytest.mark.parametrize("vulkan", [False, True])
def test_it_is_the_size_of_the_dispatch(vulkan):
    assert run_wgsl(SOURCE, dispatch=(2, 3, 4), options={"vulkan": vulkan})["seen"] == [2, 3, 4]

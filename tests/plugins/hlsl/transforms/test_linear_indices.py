from gpu import run_wgsl
from transforming import assert_transforms


def test_the_inputs_that_it_needs_are_added():
    source = "@compute @workgroup_size(4, 2) fn main(@builtin(global_invocation_index) n: u32) {}"
    expected = """
        fn main(@builtin(global_invocation_id) global_invocation_id: vec3<u32>, @builtin(num_workgroups) num_workgroups: vec3<u32>) {
          main_body(global_invocation_id.x + (num_workgroups.x * 4u * (global_invocation_id.y + (num_workgroups.y * 2u * global_invocation_id.z))))
        }"""  # noqa: E501
    assert_transforms(["wrap_entry_point", "linear_indices"], source, expected, function="main")


def test_both_count_x_first():
    source = """
        @group(0) @binding(0) var<storage, read_write> seen: array<vec4u>;
        @compute @workgroup_size(2, 3, 2)
        fn main(
            @builtin(global_invocation_index) n: u32,
            @builtin(workgroup_index) group: u32,
            @builtin(global_invocation_id) id: vec3u,
        ) { seen[n] = vec4u(id, group); }"""
    assert run_wgsl(source, dispatch=(3, 2, 2))["seen"] == [
        [x, y, z, x // 2 + 3 * (y // 3) + 6 * (z // 2)]
        for z in range(4)
        for y in range(6)
        for x in range(6)
    ]

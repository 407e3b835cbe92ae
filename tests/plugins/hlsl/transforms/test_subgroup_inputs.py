from gpu import run_wgsl
from hlsl import hlsl
from transforming import assert_transforms


def test_each_wave_draws_a_number():
    source = """
        enable subgroups;
        @compute @workgroup_size(64)
        fn main(@builtin(subgroup_id) id: u32, @builtin(subgroup_size) size: u32) {}"""
    expected = """
        fn main(@builtin(local_invocation_index) local_invocation_index: u32) {
          if local_invocation_index == 0u {
            atomicStore(&subgroup_counter, 0u)
          }
          workgroupBarrier()
          var ticket: u32 = 0u
          let is_first = subgroupElect()
          if is_first {
            let drawn = atomicAdd(&subgroup_counter, 1u)
            ticket = drawn
          }
          let id = subgroupBroadcastFirst(ticket)
          main_body(id, $WaveGetLaneCount())
        }"""
    assert_transforms(["wrap_entry_point", "subgroup_inputs"], source, expected, function="main")


def test_every_invocation_has_a_subgroup_and_a_lane_of_its_own():
    source = """
        enable subgroups;
        @group(0) @binding(0) var<storage, read_write> seen: array<vec4u>;
        @compute @workgroup_size(16, 8)
        fn main(
            @builtin(local_invocation_index) n: u32,
            @builtin(subgroup_id) id: u32,
            @builtin(subgroup_invocation_id) lane: u32,
            @builtin(num_subgroups) count: u32,
            @builtin(subgroup_size) size: u32,
        ) { seen[n] = vec4u(id, lane, count, size); }"""
    hlsl(source)
    seen = run_wgsl(source)["seen"]
    count, size = seen[0][2:]
    assert count * size == 128
    assert sorted(seen) == [[id, lane, count, size] for id in range(count) for lane in range(size)]

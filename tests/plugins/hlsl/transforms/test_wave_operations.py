from gpu import run_wgsl
from hlsl import hlsl
from transforming import assert_transforms


def test_missing_operations_are_built_from_others():
    source = """
        enable subgroups;
        fn f(x: f32, n: i32) {
            let sum = subgroupInclusiveAdd(x * 2);
            let other = subgroupShuffleXor(x, 1);
            let mask = subgroupAnd(n);
        }"""
    expected = """
        fn f(x: f32, n: i32) {
          let own = x * 2.0
          let lower = subgroupExclusiveAdd(own)
          let sum = lower + own
          let other = subgroupShuffle(x, $WaveGetLaneIndex() ^ 1u)
          let bits = subgroupAnd(u32(n))
          let mask = i32(bits)
        }"""
    assert_transforms("wave_operations", source, expected)


def test_results_in_the_first_four_lanes():
    """No subgroup is smaller than four."""
    source = """
        enable subgroups;
        @group(0) @binding(0) var<storage, read_write> seen: array<array<i32, 8>, 4>;
        @compute @workgroup_size(4) fn main(@builtin(subgroup_invocation_id) lane: u32) {
            let n = -i32(lane) - 1;
            seen[lane] = array(
                subgroupInclusiveAdd(n),
                subgroupInclusiveMul(n),
                subgroupShuffleXor(n, 3),
                select(subgroupShuffleUp(n, 1), 0, lane == 0),
                select(subgroupShuffleDown(n, 2), 0, lane > 1),
                subgroupAnd(n),
                subgroupMin(n - 1) + subgroupAdd(1),
                subgroupBroadcast(n, 2),
            );
        }"""
    hlsl(source)
    assert run_wgsl(source)["seen"] == [
        [-1, -1, -4, 0, -3, -4, -1, -3],
        [-3, 2, -3, -1, -4, -4, -1, -3],
        [-6, -6, -2, -2, 0, -4, -1, -3],
        [-10, 24, -1, -3, 0, -4, -1, -3],
    ]

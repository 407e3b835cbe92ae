import pytest

from gpu import run_wgsl
from hlsl import hlsl
from transforming import assert_transforms


def test_results_come_back_through_a_variable():
    source = """
        var<workgroup> a: atomic<i32>;
        fn f(n: i32) -> bool {
            atomicSub(&a, n);
            atomicStore(&a, 2);
            let seen = atomicLoad(&a);
            return atomicCompareExchangeWeak(&a, seen + 1, 0).exchanged;
        }"""
    expected = """
        fn f(n: i32) -> bool {
          $InterlockedAdd(&a, i32(0u - u32(n)))
          var old: i32
          $InterlockedExchange(&a, 2, &old)
          var old_1: i32
          $InterlockedOr(&a, 0, &old_1)
          let seen = old_1
          let expected = seen + 1
          var old_2: i32
          $InterlockedCompareExchange(&a, expected, 0, &old_2)
          let atomicCompareExchangeWeak_result = __atomic_compare_exchange_result_i32(old_2, old_2 == expected)
          return atomicCompareExchangeWeak_result.exchanged
        }"""  # noqa: E501
    assert_transforms("interlocked_atomics", source, expected, function="f")


@pytest.mark.parametrize("space", ["workgroup", "storage"])
def test_signs_are_respected_in_a_loop_update(space):
    declared = (
        "@group(0) @binding(1) var<storage, read_write>" if space == "storage" else "var<workgroup>"
    )
    source = f"""
        struct Cells {{ pad: u32, s: array<atomic<i32>, 2>, u: atomic<u32> }}
        {declared} c: Cells;
        @group(0) @binding(0) var<storage, read_write> seen: array<i32, 5>;
        @compute @workgroup_size(1) fn main() {{
            atomicMin(&c.s[1], -5);
            seen[0] = atomicMax(&c.s[1], 3);
            seen[1] = atomicSub(&c.s[1], seen[4]);
            atomicMax(&c.u, 0x80000000);
            for (var i = 0; i < 3; atomicMax(&c.u, 1)) {{ i++; }}
            seen[2] = atomicLoad(&c.s[1]);
            seen[3] = i32(atomicLoad(&c.u));
        }}"""
    hlsl(source)
    lowest = -(2**31)
    seen = run_wgsl(source, {"seen": [0, 0, 0, 0, lowest]})["seen"]
    assert seen == [-5, 3, lowest + 3, lowest, lowest]

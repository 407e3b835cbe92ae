import pytest

from shaderbuild import ShaderError
from transforming import assert_transforms, assert_unchanged, transformed


def test_the_work_is_shared():
    assert_transforms(
        ["drop_unused_values", "zero_workgroup_memory"],
        """
        struct Bin { total: atomic<u32>, corners: array<vec2f, 4> }
        var<workgroup> bins: array<Bin, 16>;
        var<workgroup> tile: array<array<f32, 32>, 32>;
        var<workgroup> basis: mat2x2f;
        @compute @workgroup_size(8, 8) fn main() { _ = &bins; _ = &tile; _ = &basis; }
        """,
        """
        struct Bin { total: atomic<u32>, corners: array<vec2<f32>, 4> }
        var<workgroup> bins: array<Bin, 16>
        var<workgroup> tile: array<array<f32, 32>, 32>
        var<workgroup> basis: mat2x2<f32>

        @compute @workgroup_size(8, 8, 1)
        fn main(@builtin(local_invocation_index) local_invocation_index: u32) {
          if local_invocation_index < 16u {
            atomicStore(&bins[local_invocation_index].total, 0u)
          }
          bins[local_invocation_index / 4u].corners[local_invocation_index % 4u] = vec2<f32>()
          loop {
            setup {
              var i: u32 = local_invocation_index
            }
            while i < 1024u
            tile[i / 32u][i % 32u] = f32()
            continuing {
              i = i + 64u
            }
          }
          if local_invocation_index == 0u {
            basis = mat2x2<f32>()
          }
          workgroupBarrier()
        }
        """,
    )


def test_kept_overrides_and_an_index_in_a_struct():
    assert_transforms(
        "zero_workgroup_memory",
        """
        override n: i32;
        struct Inputs { @builtin(local_invocation_index) index: u32 }
        var<workgroup> rows: array<array<u32, 3>, n>;
        @compute @workgroup_size(n, 2) fn main(inputs: Inputs) { rows[0][0] = 1; }
        """,
        """
        fn main(inputs: Inputs) {
          loop {
            setup {
              var i: u32 = inputs.index
            }
            while i < (u32(n) * 3u)
            rows[i / 3u][i % 3u] = u32()
            continuing {
              i = i + (u32(n) * 2u)
            }
          }
          workgroupBarrier()
          rows[0][0] = 1u
        }
        """,
        function="main",
    )


def test_no_workgroup_memory():
    assert_unchanged(
        "zero_workgroup_memory",
        """
        @compute @workgroup_size(1) fn main() {}
        """,
    )


def test_structs_that_double_at_each_level_are_refused():
    levels = [f"struct S{n + 1} {{ a: S{n}, b: S{n} }}" for n in range(24)]
    source = f"""
        struct S0 {{ a: atomic<u32> }} {" ".join(levels)}
        var<workgroup> huge: S24;
        @compute @workgroup_size(1) fn main() {{ _ = &huge; }}"""
    with pytest.raises(ShaderError, match="'huge' has over 65536 members"):
        transformed("zero_workgroup_memory", source)

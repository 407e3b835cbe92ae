from transforming import assert_transforms


def test_a_storage_barrier_orders_buffers_and_then_waits():
    source = "@compute @workgroup_size(1) fn main() { storageBarrier(); }"
    expected = """
        @compute @workgroup_size(1, 1, 1)
        fn main() {
          $memoryBarrierBuffer()
          $barrier()
        }"""
    names = ["generalize_barriers", "glsl_barriers"]
    assert_transforms(names, source, expected, target="glsl")

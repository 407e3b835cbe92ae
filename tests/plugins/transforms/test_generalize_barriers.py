from transforming import assert_transforms


def test_a_storage_barrier_orders_a_workgroup_s_buffers():
    source = "@compute @workgroup_size(1) fn main() { storageBarrier(); }"
    expected = """
        @compute @workgroup_size(1, 1, 1)
        fn main() {
          controlBarrier(2u, 2u, 72u)
        }"""
    assert_transforms("generalize_barriers", source, expected)

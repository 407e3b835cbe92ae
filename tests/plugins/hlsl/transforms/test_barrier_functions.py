from transforming import assert_transforms


def test_the_name_says_what_memory_is_ordered():
    source = "@compute @workgroup_size(1) fn main() { workgroupBarrier(); storageBarrier(); }"
    expected = """
        @compute @workgroup_size(1, 1, 1)
        fn main() {
          $GroupMemoryBarrierWithGroupSync()
          $DeviceMemoryBarrierWithGroupSync()
        }"""
    names = ["generalize_barriers", "barrier_functions"]
    assert_transforms(names, source, expected)

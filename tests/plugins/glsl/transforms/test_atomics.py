from transforming import assert_transforms


def test_a_subtraction_adds_the_negative():
    source = """
        var<workgroup> n: atomic<i32>;
        @compute @workgroup_size(1) fn main() { atomicSub(&n, atomicLoad(&n)); }"""
    expected = """
        var<workgroup> n: atomic<i32> = atomic<i32>()

        @compute @workgroup_size(1, 1, 1)
        fn main() {
          let atomicLoad_result = $atomicOr(&n, 0)
          _ = $atomicAdd(&n, -atomicLoad_result)
        }"""
    assert_transforms("glsl_atomics", source, expected, target="glsl")

from transforming import assert_transforms


def test_a_number_that_is_used_atomically_becomes_an_atomic():
    source = """#version 460
        shared uint n;
        void main() { atomicAdd(n, 1u); uint seen = n; }"""
    expected = """
        var<workgroup> n: atomic<u32>

        @compute @workgroup_size(1u, 1u, 1u)
        fn main() {
          _ = atomicAdd(&n, 1u)
          var seen: u32 = $atomicLoad(&n)
        }"""
    names = ["legalize_builtins", "buffer_types"]
    assert_transforms(names, source, expected, language="comp", target="wgsl")

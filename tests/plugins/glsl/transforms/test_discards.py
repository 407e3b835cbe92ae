from transforming import assert_transforms


def test_a_barrier_keeps_the_store_ahead_of_a_discard():
    source = """
        @group(0) @binding(0) var<storage, read_write> n: u32;
        @fragment fn main() { n = 1; discard; }"""
    expected = """
        fn main() {
          n = 1u
          $memoryBarrier()
          discard
        }"""
    names = ["interface_variables", "glsl_discards"]
    assert_transforms(names, source, expected, function="main", target="glsl")

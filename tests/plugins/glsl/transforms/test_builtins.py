from transforming import assert_transforms


def test_a_count_of_bits_is_signed_in_glsl():
    source = "@compute @workgroup_size(1) fn main() { var n = 5u; n = countOneBits(n); }"
    expected = """
        @compute @workgroup_size(1, 1, 1)
        fn main() {
          var n: u32 = 5u
          n = u32($bitCount(n))
        }"""
    assert_transforms("glsl_builtins", source, expected, target="glsl")

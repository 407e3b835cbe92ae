from transforming import assert_transforms


def test_a_sum_wraps_back_into_sixteen_bits():
    source = """#version 460
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        void main() { uint16_t n = 1us; n = n + n; }"""
    expected = """
        fn main() {
          var n: u32 = 1u
          n = (n + n) & 65535u
        }"""
    assert_transforms(
        "widen_integers", source, expected, function="main", language="comp", target="wgsl"
    )

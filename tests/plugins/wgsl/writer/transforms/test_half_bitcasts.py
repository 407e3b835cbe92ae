from transforming import assert_transforms


def test_a_word_is_unpacked():
    source = """#version 460
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        void main() { uint word = 1u; f16vec2 pair = unpackFloat2x16(word); }"""
    expected = """
        fn main() {
          var word: u32 = 1u
          var pair: vec2<f16> = vec2<f16>(unpack2x16float(word))
        }"""
    assert_transforms(
        "half_bitcasts", source, expected, function="main", language="comp", target="wgsl"
    )

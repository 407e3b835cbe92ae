from transforming import assert_transforms


def test_an_infinity_is_made_at_run_time():
    source = """#version 460
        void main() { float x = uintBitsToFloat(0x7f800000u); }"""
    expected = """
        fn main() {
          let value = 2139095040u
          var x: f32 = bitcast<f32>(value)
        }"""
    assert_transforms(
        "deferred_constants", source, expected, function="main", language="comp", target="wgsl"
    )

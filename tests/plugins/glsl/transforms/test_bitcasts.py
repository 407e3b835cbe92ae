from transforming import assert_transforms


def test_each_pair_of_types_has_its_function():
    source = """
        @compute @workgroup_size(1) fn main() {
            var x = 1.0; let bits = bitcast<u32>(x); x = bitcast<f32>(bits);
        }"""
    expected = """
        @compute @workgroup_size(1, 1, 1)
        fn main() {
          var x: f32 = 1.0
          let bits = $floatBitsToUint(x)
          x = $uintBitsToFloat(bits)
        }"""
    assert_transforms("glsl_bitcasts", source, expected, target="glsl")

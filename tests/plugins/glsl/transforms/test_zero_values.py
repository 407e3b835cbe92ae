from transforming import assert_transforms


def test_a_large_array_is_zeroed_by_a_loop():
    source = "@compute @workgroup_size(1) fn main() { var a: array<f32, 99>; }"
    expected = """
        @compute @workgroup_size(1, 1, 1)
        fn main() {
          var a: array<f32, 99>
          loop {
            setup {
              var i: u32 = 0u
            }
            while i < 99u
            a[i] = f32()
            continuing {
              i = i + 1u
            }
          }
        }"""
    names = ["interface_variables", "glsl_zero_values"]
    assert_transforms(names, source, expected, target="glsl")

from transforming import assert_transforms


def test_a_function_names_the_texture_that_it_was_given():
    source = """
        @group(0) @binding(0) var albedo: texture_2d<f32>;
        fn size(t: texture_2d<f32>) -> vec2u { return textureDimensions(t); }
        @compute @workgroup_size(1) fn main() { let n = size(albedo); }"""
    expected = """
        @group(0) @binding(0) var albedo: texture_2d<f32>

        fn size() -> vec2<u32> {
          return textureDimensions(albedo)
        }

        @compute @workgroup_size(1, 1, 1)
        fn main() {
          let n = size()
        }"""
    assert_transforms("glsl_specialize_handles", source, expected, target="glsl")

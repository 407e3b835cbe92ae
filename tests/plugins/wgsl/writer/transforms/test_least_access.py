from transforming import assert_transforms


def test_an_image_that_is_only_written_becomes_write_only():
    source = """#version 460
        layout(binding = 0, rgba8) uniform image2D image;
        void main() { imageStore(image, ivec2(0), vec4(1)); }"""
    expected = """
        @group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>

        @compute @workgroup_size(1u, 1u, 1u)
        fn main() {
          imageWrite(image, vec2<i32>(0), vec4<f32>(1.0))
        }"""
    assert_transforms("least_access", source, expected, language="comp", target="wgsl")

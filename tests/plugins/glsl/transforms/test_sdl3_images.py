from transforming import assert_transforms


def test_a_read_only_image_is_fetched_as_a_texture():
    source = """
        @group(0) @binding(0) var image: texture_storage_2d<r32float, read>;
        @compute @workgroup_size(1) fn main() { let c = textureLoad(image, vec2i()); }"""
    expected = """
        @group(0) @binding(0) var image: texture_2d<f32>

        @compute @workgroup_size(1, 1, 1)
        fn main() {
          let c = $texelFetch(image, vec2<i32>(0), 0)
        }"""
    names = ["generalize_textures", "glsl_textures", "glsl_sdl3_images"]
    options = {"vulkan": True, "binding_preset": "sdl3"}
    assert_transforms(names, source, expected, target="glsl", options=options)

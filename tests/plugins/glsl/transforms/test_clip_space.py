from transforming import assert_transforms


def test_depth_is_remapped_and_y_is_flipped_last():
    source = """#version 460
        void main() { gl_Position = vec4(1); }"""
    expected = """
        fn main() {
          position = vec4<f32>(1.0)
          position.z = (2.0 * position.z) - position.w
          position.y = -position.y
        }"""
    names = ["interface_variables", "glsl_clip_space"]
    options = {"remap_depth": True, "flip_y": True}
    assert_transforms(
        names, source, expected, function="main", target="glsl", language="vert", options=options
    )

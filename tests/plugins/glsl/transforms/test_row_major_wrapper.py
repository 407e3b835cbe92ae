from transforming import assert_transforms


def test_a_row_major_matrix_passes_through_a_function():
    source = """#version 460
        layout(binding = 0, row_major) uniform U { mat4 m; } u;
        void main() { gl_Position = u.m * vec4(1); }"""
    expected = """
        struct U { @matrix_stride(16) @row_major m: mat4x4<f32> }
        @builtin(position) var<output> position: vec4<f32>
        @group(0) @binding(0) var<uniform> u: U

        fn load_row_major(a: mat4x4<f32>) -> mat4x4<f32> {
          return a
        }

        @vertex
        fn main() {
          position = load_row_major(u.m) * vec4<f32>(1.0)
        }"""
    options = {"row_major_wrapper": True}
    assert_transforms(
        "glsl_row_major_wrapper", source, expected, target="glsl", language="vert", options=options
    )

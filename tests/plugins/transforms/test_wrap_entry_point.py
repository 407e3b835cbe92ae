from hlsl import hlsl
from transforming import assert_transforms, assert_unchanged


def test_each_input_becomes_a_parameter():
    source = """
        struct Vertex { @location(0) position: vec3f, @location(1) scale: f32 }
        @vertex fn main(v: Vertex, @builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
            return vec4f(v.position * v.scale, f32(n));
        }"""
    expected = """
        struct Vertex { @location(0) position: vec3<f32>, @location(1) scale: f32 }

        fn main_body(v: Vertex, n: u32) -> vec4<f32> {
          return vec4<f32>(v.position * v.scale, f32(n))
        }

        @vertex
        fn main(@location(0) position: vec3<f32>, @location(1) scale: f32, @builtin(vertex_index) n: u32) -> @builtin(position) vec4<f32> {
          let v = Vertex(position, scale)
          let result = main_body(v, n)
          return result
        }"""  # noqa: E501
    assert_transforms("wrap_entry_point", source, expected)


def test_an_entry_point_with_no_interface_needs_none():
    assert_unchanged("wrap_entry_point", "@compute @workgroup_size(1) fn main() {}")


def test_the_wrapper_takes_the_name_even_if_the_source_has_the_other():
    made = hlsl("""
        fn main_body() -> vec4f { return vec4f(1); }
        @fragment fn main() -> @location(0) vec4f { return main_body(); }""")
    assert made.function == "main"
    assert "return main_body();" in made.code
    assert "main_body_1();" in made.code

from transforming import assert_transforms


def test_the_vertex_index_is_signed_in_glsl():
    source = """
        @vertex fn vs(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
            return vec4f(f32(n));
        }"""
    expected = """
        fn main() {
          let result = vs(u32(gl_VertexID))
          gl_Position = result
        }"""
    names = ["interface_variables", "glsl_builtin_variables"]
    assert_transforms(names, source, expected, function="main", target="glsl")

from shaderbuild_glsl.writer.declaration import declaration_of
from transforming import transformed


def test_one_that_is_only_written_gets_its_format_and_writeonly():
    source = """
        @group(0) @binding(0) var image: texture_storage_2d<r32float, read_write>;
        @compute @workgroup_size(1) fn main() { textureStore(image, vec2i(), vec4f()); }"""

    def decided(*names):
        module = transformed(
            ["generalize_textures", "glsl_textures", *names], source, target="glsl"
        )
        declaration = declaration_of(module.variables[0])
        return declaration.layout, declaration.qualifiers

    assert decided() == ([], [])
    assert decided("glsl_storage_textures") == (["r32f"], ["writeonly"])

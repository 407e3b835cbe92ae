from shaderbuild_glsl.writer.declaration import declaration_of
from transforming import transformed


def test_a_decoration_becomes_a_qualifier():
    source = """#version 460
        layout(vertices = 3) out;
        layout(location = 0) patch out float level;
        void main() { level = 1.0; }"""
    for names, qualifiers in [([], []), ("glsl_interface_qualifiers", ["patch"])]:
        (level,) = transformed(names, source, target="glsl", language="tesc").variables
        assert declaration_of(level).qualifiers == qualifiers

import pytest

from shaderbuild import ShaderError
from shaderbuild_glsl.writer.target import target_of
from transforming import run_transforms


def test_a_type_asks_for_its_extension():
    source = "#version 460\nvoid main() { double x = 1.0lf; }"
    settings = {"target": "glsl", "language": "frag", "options": {"version": 330}}
    for names, extensions in [([], []), ("glsl_settle_version", [["GL_ARB_gpu_shader_fp64"]])]:
        assert target_of(*run_transforms(names, source, **settings)).extensions == extensions


@pytest.mark.parametrize(
    ("declaration", "use", "step", "message"),
    [
        ("mat2x3 m;", "m[0].xyzz", "glsl_settle_version", "matrices that are not square"),
        ("layout(location = 0) flat in ivec4 n;", "vec4(n)", "glsl_varyings", "integer inputs"),
        ("buffer B { vec4 v; };", "v", "glsl_buffer_layouts", "storage buffers"),
    ],
)
def test_a_global_with_no_position_is_refused_at_its_first_use(declaration, use, step, message):
    source = f"""#version 460
        {declaration}
        layout(location = 0) out vec4 color;
        void main() {{
            color = vec4(0.0);
            color += {use};
        }}"""
    with pytest.raises(ShaderError, match=message) as caught:
        run_transforms(step, source, target="glsl", language="frag", options={"version": 100})
    assert caught.value.diagnostics[0].line == 6

from shaderbuild_glsl.writer.target import target_of
from transforming import run_transforms


def test_a_type_asks_for_its_extension():
    source = "#version 460\nvoid main() { double x = 1.0lf; }"
    settings = {"target": "glsl", "language": "frag", "options": {"version": 330}}
    for names, extensions in [([], []), ("glsl_settle_version", [["GL_ARB_gpu_shader_fp64"]])]:
        assert target_of(*run_transforms(names, source, **settings)).extensions == extensions

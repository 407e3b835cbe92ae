"""Take GLSL through SPIR-V to HLSL. A source names the extensions that it needs, without `GL_`.

hlsl_of(source, "frag", "EXT_multiview")   the translation, which DXC has accepted
agrees(source, keys, "comp")               it runs on Vulkan as glslang's own SPIR-V does
back_in_glsl(made)                         what DXC's SPIR-V of it says
"""

import tempfile
import tomllib
from pathlib import Path

import dxc
from gpu import assert_passed, session
from shaderbuild import ir
from shaderbuild.pipeline.host import default_host
from shaderbuild.pipeline.route import plan_route
from shaderbuild.pipeline.shader import Shader
from shaderbuild.testing.reading.files import spec_from
from spirv import compiled, error_of, to_glsl
from spirv_sources import extensions


def binary_of(source, stage="comp", needs=""):
    return compiled(extensions(needs) + source, stage, target="vulkan1.2")


def hlsl_of(source, stage="comp", needs="", **options):
    """The IR is validated after each transform."""
    host, binary = default_host(), binary_of(source, stage, needs)
    route = plan_route(host, "hlsl", options)
    shader = Shader.from_bytes(host, "test.spv", binary, route.options)
    made = shader.translate(route, "main", None, observer=lambda _, module: ir.validate(module))
    dxc.compile_translation(made, "spirv" if options.get("vulkan") else "dxil")
    return made


def refusal_of(source, stage="comp", needs="", **options):
    return error_of(binary_of(source, stage, needs), "hlsl", **options)


def model_of(made):
    return made.reflection["requirements"]["shader_model"]


def listing_of(made, **options):
    return dxc.disassemble(dxc.compile_translation(made, **options))


def back_in_glsl(made):
    return to_glsl(dxc.compile_translation(made, "spirv")).code


def agrees(source, keys="", stage="comp", needs=""):
    """`keys` are a test file's. The HLSL runs as DXIL and as SPIR-V."""
    made = hlsl_of(source, stage, needs)
    with tempfile.TemporaryDirectory() as folder:
        name = f"test.{stage}"
        text = f"#version 460\n{extensions(needs)}{source}"
        Path(folder, name).write_text(text, encoding="utf-8")
        spec = spec_from({"shader": name, **tomllib.loads(keys)}, Path(folder))
        outcome = assert_passed(session(validate=True).run(spec))
    assert [run.result for run in outcome.runs] == ["agrees"] * 3, outcome.runs
    return made

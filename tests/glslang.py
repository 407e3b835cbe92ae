"""Translate to GLSL and have the real glslang judge it, in this process.

glsl(source, version=300, es=True)     the one translation, which glslang has accepted
glsl_of_each(source, vulkan=True)      one for each entry point
refusal(source, version=100)           the error, for a source that the version cannot express
tool_path("spirv-as")                  a program that `shaderbuild setup` installs with glslang
"""

import shutil
from functools import cache

import pytest

from needs import missing
from shaderbuild import ShaderError, ToolError, translate
from shaderbuild.plugin import CompileJob
from shaderbuild.plugin.options import resolve_options
from shaderbuild_compilers.glslang.search import private_program
from shaderbuild_compilers.hooks import shaderbuild_compilers

COMPILERS = {each.format: each for each in shaderbuild_compilers() if each.tool == "glslang"}


def tool_path(name):
    path = private_program(name)
    return str(path) if path.is_file() else shutil.which(name) or missing(f"no {name}")


@cache
def _opened(format, path=None):
    try:
        return COMPILERS[format].open(path)
    except ToolError as error:
        missing(str(error))


def try_glsl(code, stage="compute", format="glsl", vulkan=False, path=None, **options):
    """glslang's result as a `Compiled`, whether it accepts the code or not."""
    job = CompileJob(
        code=code,
        function="main",
        stage=stage,
        requirements={"vulkan": vulkan},
        options=resolve_options(COMPILERS[format].options, options),
    )
    return _opened(format, path)(job)


def try_translation(translation, format="glsl", **options):
    vulkan = translation.reflection["requirements"]["vulkan"]
    return try_glsl(translation.code, translation.stage, format, vulkan, **options)


def compile_translation(translation, format="glsl", validated=True, **options):
    """The SPIR-V, or for the format "glsl" the text's own bytes."""
    compiled = try_translation(translation, format, **options)
    if compiled.binary is None or compiled.validated != validated:
        said = [f"{m.line}: {m.severity}: {m.message}" for m in compiled.messages]
        lines = enumerate(translation.code.split("\n"), 1)
        listing = [f"{number:4} {line}" for number, line in lines]
        head = f"glslang on '{translation.entry_point}', validated = {compiled.validated}:"
        raise AssertionError("\n".join([head, *said, "", *listing]))
    return compiled.binary


def glsl_of_each(source, *, entry_point=None, overrides=None, validated=True, **options):
    """`validated` is False for code that needs an extension which glslang does not know."""
    translations = translate(
        source, "glsl", entry_point=entry_point, overrides=overrides, options=options
    )
    for translation in translations:
        compile_translation(translation, validated=validated)
    return translations


def glsl(source, **settings):
    (translation,) = glsl_of_each(source, **settings)
    return translation


def refusal(source, **options):
    with pytest.raises(ShaderError) as raised:
        translate(source, "glsl", options=options)
    return raised.value.diagnostics[0]

"""What this plugin registers."""

from collections.abc import Callable
from functools import partial

from shaderbuild import hookimpl
from shaderbuild.plugin import (
    Compiled,
    CompileJob,
    Compiler,
    Tool,
    ToolStatus,
)
from shaderbuild_compilers.dxc.options import DXIL_OPTIONS, SPIRV_OPTIONS
from shaderbuild_compilers.glslang.options import SPIRV_OPTIONS as GLSLANG_OPTIONS


@hookimpl
def shaderbuild_compilers() -> list[Compiler]:
    return [
        Compiler(
            "dxc",
            partial(_open_dxc, "dxil"),
            format="dxil",
            language="hlsl",
            suffix=".dxil",
            tool="dxc",
            options=DXIL_OPTIONS,
        ),
        Compiler(
            "dxc_spirv",
            partial(_open_dxc, "spirv"),
            format="spirv",
            language="hlsl",
            suffix=".spv",
            tool="dxc",
            options=SPIRV_OPTIONS,
            language_options={"vulkan": True},
        ),
        Compiler(
            "glslang",
            partial(_open_glslang, "spirv"),
            format="spirv",
            language="glsl",
            suffix=".spv",
            tool="glslang",
            options=GLSLANG_OPTIONS,
            language_options={"vulkan": True},
            priority=1,
        ),
        Compiler(
            "glslang_validator",
            partial(_open_glslang, "glsl"),
            format="glsl",
            language="glsl",
            suffix=".glsl",
            tool="glslang",
        ),
    ]


@hookimpl
def shaderbuild_tools() -> list[Tool]:
    return [
        Tool("dxc", _inspect_dxc, purpose="compiles HLSL to DXIL and SPIR-V"),
        Tool(
            "glslang",
            _inspect_glslang,
            purpose="validates GLSL, and compiles it to SPIR-V",
            install=_install_glslang,
        ),
    ]


def _open_dxc(format: str, path: str | None) -> Callable[[CompileJob], Compiled]:
    from shaderbuild_compilers.dxc.compiler import open_compiler

    return open_compiler(format, path)


def _inspect_dxc(path: str | None) -> ToolStatus:
    from shaderbuild_compilers.dxc.search import search

    return search(path).status


def _open_glslang(format: str, path: str | None) -> Callable[[CompileJob], Compiled]:
    from shaderbuild_compilers.glslang.compiler import open_compiler

    return open_compiler(format, path)


def _inspect_glslang(path: str | None) -> ToolStatus:
    from shaderbuild_compilers.glslang.search import search

    return search(path)[1]


def _install_glslang(show: Callable[[str], None]) -> None:
    from shaderbuild_compilers.glslang.search import PRIVATE

    PRIVATE.install(show)

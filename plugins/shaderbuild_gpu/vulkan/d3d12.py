"""Make SPIR-V that came from D3D12's HLSL or DXIL meet its pipeline as it would there.

D3D12 links stages and vertex data by semantic, takes a storage image's format from its view, and
blends `SV_Target1` as the second source. DXC's SPIR-V numbers locations in declaration order, and
guesses each format from the HLSL type. It keeps the semantics in names such as `in.var.TEXCOORD3`.
For DXIL, the reflection's `semantics` has them by location.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence, Set

from shaderbuild.plugin import Program
from shaderbuild_gpu.failures import Refused
from shaderbuild_gpu.vulkan.spirv import ImageType, Module, Varying

_IMAGE_FORMATS = (
    *("", "rgba32float", "rgba16float", "r32float", "rgba8unorm", "rgba8snorm", "rg32float"),
    *("rg16float", "rg11b10ufloat", "r16float", "rgba16unorm", "rgb10a2unorm", "rg16unorm"),
    *("rg8unorm", "r16unorm", "r8unorm", "rgba16snorm", "rg16snorm", "rg8snorm", "r16snorm"),
    *("r8snorm", "rgba32sint", "rgba16sint", "rgba8sint", "r32sint", "rg32sint", "rg16sint"),
    *("rg8sint", "r16sint", "r8sint", "rgba32uint", "rgba16uint", "rgba8uint", "r32uint"),
    *("rgb10a2uint", "rg32uint", "rg16uint", "rg8uint", "r16uint", "r8uint"),
)
"""In the order of SPIR-V's numbers, of which 0 is the unknown format."""


def follows_d3d12(program: Program) -> bool:
    return program.stands_for == "hlsl"


def code_for(program: Program, features: Set[str]) -> bytes:
    """Code that only stands for Direct3D's may take either name of a promoted extension."""
    code = program.code if isinstance(program.code, bytes) else b""
    if follows_d3d12(program) and "VK_KHR_compute_shader_derivatives" in features:
        return code.replace(
            b"SPV_NV_compute_shader_derivatives\0\0", b"SPV_KHR_compute_shader_derivatives\0"
        )
    return code


def state_formats(module: Module, bound: Mapping[ImageType, Set[str]]) -> None:
    """Give each storage image type its textures' format, or none where that is not one format."""
    for image, formats in bound.items():
        format = min(formats)
        is_plain = len(formats) == 1 and format in _IMAGE_FORMATS
        module.set_format(image, _IMAGE_FORMATS.index(format) if is_plain else 0)


def place_vertex_inputs(vertex: Module, program: Program) -> None:
    """`TEXCOORDn` is location n. With any other semantic among them, declaration order stands."""
    semantics = _semantics(vertex, program, "inputs")
    if all(name == "TEXCOORD" for name, _ in semantics.values()):
        for varying, (_, index) in semantics.items():
            vertex.relocate(varying, index)


def link(vertex: Module, fragment: Module, programs: Sequence[Program]) -> None:
    outputs = _semantics(vertex, programs[0], "outputs")
    written = {semantic: vertex.location(varying) for varying, semantic in outputs.items()}
    for varying, (name, index) in _semantics(fragment, programs[1], "inputs").items():
        if (name, index) not in written:
            raise Refused(f"the fragment shader reads {name}{index}, which the vertex shader lacks")
        fragment.relocate(varying, written[name, index])
    colors = programs[1].reflection["outputs"]
    if follows_d3d12(programs[1]) and any(each.get("blend_src") for each in colors):
        for varying, (_, index) in _semantics(fragment, programs[1], "outputs").items():
            fragment.relocate(varying, 0, blend_source=index)


def _semantics(module: Module, program: Program, side: str) -> dict[Varying, tuple[str, int]]:
    """Those of the "inputs" or the "outputs". In code for Vulkan, location n is `TEXCOORDn`."""
    found = {}
    for varying in module.inputs if side == "inputs" else module.outputs:
        name = f"TEXCOORD{module.location(varying)}"
        if "semantics" in program.reflection:
            name = program.reflection["semantics"][side][module.location(varying)]
        elif follows_d3d12(program):
            name = varying.name.rpartition(".")[2]
        parts = re.fullmatch(r"(.*?)([0-9]*)", name.upper(), re.DOTALL)
        assert parts
        found[varying] = parts[1], int(parts[2] or 0)
    return found

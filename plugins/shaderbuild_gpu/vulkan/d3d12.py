"""Make SPIR-V that DXC compiled from D3D12's HLSL meet its pipeline as it would there.

D3D12 links stages and vertex data by semantic, takes a storage image's format from its view, and
blends `SV_Target1` as the second source. DXC's SPIR-V numbers locations in declaration order, and
guesses each format from the HLSL type. It keeps the semantics in names such as `in.var.TEXCOORD3`.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Set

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


def state_formats(module: Module, bound: Mapping[ImageType, Set[str]]) -> None:
    """Give each storage image type its textures' format, or none where that is not one format."""
    for image, formats in bound.items():
        format = min(formats)
        is_plain = len(formats) == 1 and format in _IMAGE_FORMATS
        module.set_format(image, _IMAGE_FORMATS.index(format) if is_plain else 0)


def place_vertex_inputs(vertex: Module) -> None:
    """`TEXCOORDn` is location n. With any other semantic among them, declaration order stands."""
    semantics = list(map(_semantic, vertex.inputs))
    if all(name == "TEXCOORD" for name, _ in semantics):
        for varying, (_, index) in zip(vertex.inputs, semantics, strict=True):
            vertex.relocate(varying, index)


def link(vertex: Module, fragment: Module, dual_source: bool) -> None:
    written = {_semantic(varying): vertex.location(varying) for varying in vertex.outputs}
    for varying in fragment.inputs:
        name, index = _semantic(varying)
        if (name, index) not in written:
            raise Refused(f"the fragment shader reads {name}{index}, which the vertex shader lacks")
        fragment.relocate(varying, written[name, index])
    if dual_source:
        for varying in fragment.outputs:
            fragment.relocate(varying, 0, blend_source=_semantic(varying)[1])


def _semantic(varying: Varying) -> tuple[str, int]:
    parts = re.fullmatch(r"(.*?)([0-9]*)", varying.name.rpartition(".")[2].upper(), re.DOTALL)
    assert parts
    return parts[1], int(parts[2] or 0)

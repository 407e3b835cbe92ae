"""Make SPIR-V that DXC compiled from D3D12's HLSL meet its pipeline as it would there.

D3D12 links stages and vertex data by semantic, takes a storage image's format from its view, and
blends `SV_Target1` as the second source. DXC's SPIR-V numbers locations in declaration order, and
guesses each format from the HLSL type. It keeps the semantics in names such as `in.var.TEXCOORD3`.
"""

from __future__ import annotations

import re

from shaderbuild.plugin import Program
from shaderbuild_gpu.failures import Refused
from shaderbuild_gpu.vulkan.spirv import Module, Varying

_ATOMIC_FORMATS = {24: "r32sint", 33: "r32uint"}
"""By SPIR-V's number. Atomics need a stated format, so it stays where it is the right one."""


def follows_d3d12(program: Program) -> bool:
    return program.stands_for == "hlsl"


def keeps_format(number: int, format: str) -> bool:
    return _ATOMIC_FORMATS.get(number) == format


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

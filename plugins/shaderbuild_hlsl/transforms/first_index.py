"""Add a draw's first vertex and first instance to the two indices.

WGSL's indices include them, and `SV_VertexID` and `SV_InstanceID` do not. The engine puts them in
the hidden cbuffer `first_index`, as two `uint`s.

    vertex_index   ->   vertex_index + first_index.vertex

Vulkan's own indices include them, so with the option `vulkan` nothing is added.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.hidden import hidden_cbuffer
from shaderbuild_hlsl.lowering.wrapper import correct_input, find_input

_FIRST: Final = ir.Struct(
    "FirstIndex", [ir.Member("vertex", ir.U32), ir.Member("instance", ir.U32)]
)


def run(module: ir.Module, context: Context) -> None:
    wrapper = module.entry_points[0].function
    indices = [find_input(wrapper, "vertex_index"), find_input(wrapper, "instance_index")]
    if context.options["vulkan"] or not any(index is not None for index in indices):
        return
    first = hidden_cbuffer(module, context, "first_index", _FIRST)
    for number, index in enumerate(indices):
        if index is not None:
            correct_input(module, index, ir.binary("+", index, ir.Load(ir.Field(first, number))))

"""Declare physical storage as buffer references.

    memory[address].next   ->   layout(buffer_reference) buffer Node_ref { ... };
                                Node_ref(address).next

What is not a struct is wrapped in one. Each then looks like an array of buffers, which
`glsl_buffer_layouts` lays out. An address stays a `uvec2`, so no 64-bit integers are needed.
"""

from __future__ import annotations

from functools import partial

from shaderbuild import ir
from shaderbuild.lowering import Lowering, scalars_in
from shaderbuild_glsl.writer.declaration import declaration_of
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if not any(v.space == "physical_storage" for v in module.variables):
        return
    target.require("buffer_reference", target.main().pos)
    target.require("buffer_reference_uvec2", target.main().pos)
    wrapped: dict[ir.Expr, ir.Variable] = {}
    for index, variable in enumerate(module.variables):
        if variable.space != "physical_storage":
            continue
        type = ir.element_of(variable.store)
        if not isinstance(type, ir.Struct):
            type = ir.Struct("Value", [ir.Member("value", type)])
            made = variable.remade(variable.space, ir.array(type), variable.access)
            module.variables[index] = wrapped[variable] = made
            variable = made
        variable.decorations = {**variable.decorations, "descriptors": True}
        declaration_of(variable).reference = target.namer.fresh(type.name + "_ref")
        # Every address of the type is sure to be a multiple of its smallest scalar.
        alignment = f"buffer_reference_align = {min([each.size for each in scalars_in(type)])}"
        declaration_of(variable).layout.extend(["buffer_reference", alignment])
    if wrapped:
        Lowering(module, ir.traits.OTHER_SPACE).replace(ir.Index, partial(_unwrapped, wrapped))


def _unwrapped(wrapped: dict[ir.Expr, ir.Variable], rewriter: Lowering, node: ir.Index) -> ir.Expr:
    if node.base not in wrapped:
        return node
    return ir.Field(ir.Index(wrapped[node.base], node.index, node.pos), 0, node.pos)

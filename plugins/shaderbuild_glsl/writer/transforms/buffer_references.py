"""Declare physical storage as buffer references.

    memory[address].next   ->   layout(buffer_reference) buffer Node_ref { ... };
                                Node_ref(address).next

What is not a struct is wrapped in one. Each then looks like an array of buffers, which
`glsl_buffer_layouts` lays out. An address stays a `uvec2`, so no 64-bit integers are needed.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.declaration import declaration_of
from shaderbuild_glsl.writer.rewriting import Pass
from shaderbuild_glsl.writer.target import Target, target_of


def run(module: ir.Module, context: Context) -> None:
    if not any(v.space == "physical_storage" for v in module.variables):
        return
    target = target_of(module, context)
    target.require("buffer_reference", target.main().pos)
    target.require("buffer_reference_uvec2", target.main().pos)
    wrapping = _Wrapping(target)
    for index, variable in enumerate(module.variables):
        if variable.space != "physical_storage":
            continue
        type = ir.element_of(variable.store)
        if not isinstance(type, ir.Struct):
            type = ir.Struct("Value", [ir.Member("value", type)])
            made = variable.remade(variable.space, ir.array(type), variable.access)
            module.variables[index] = wrapping.wrapped[variable] = made
            variable = made
        variable.decorations = {**variable.decorations, "descriptors": True}
        declaration_of(variable).reference = target.namer.fresh(type.name + "_ref")
        alignment = f"buffer_reference_align = {_least_alignment(type)}"
        declaration_of(variable).layout.extend(["buffer_reference", alignment])
    if wrapping.wrapped:
        wrapping.run()


def _least_alignment(type: ir.Type) -> int:
    """That of its smallest scalar, which every address of the type is sure to have."""
    type = ir.innermost(type)
    if isinstance(type, ir.Struct):
        return min([_least_alignment(member.type) for member in type.members])
    return ir.scalar_of(type).size


@final
class _Wrapping(Pass):
    def __init__(self, target: Target) -> None:
        super().__init__(target, ir.traits.OTHER_SPACE)
        self.wrapped: dict[ir.Expr, ir.Variable] = {}

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Index) and node.base in self.wrapped:
            return ir.Field(ir.Index(self.wrapped[node.base], node.index, node.pos), 0, node.pos)
        return node

"""Refuse a compute shader, or a source's unsigned integers or shifts, in versions that have none.

A constant index does not count. Later transforms make unsigned indices of their own, which
are small, and which the printer writes as `int`.

A struct with too many members is refused too, since GLSL must list each one to make a value.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import count_members, types_in
from shaderbuild_glsl.writer.rewriting import Pass
from shaderbuild_glsl.writer.target import Target

_MAX_MEMBERS: Final = 65_536


def run(module: ir.Module, target: Target) -> None:
    entry = module.entry_points[0]
    if entry.stage == "compute":
        target.require("compute", entry.function.pos)
    known: dict[ir.Type, int] = {}
    for type in target.context.state(types_in, module):
        if count_members(type, known) > _MAX_MEMBERS:
            largest = f"over the limit of {_MAX_MEMBERS} members, counting those of nested structs"
            raise module.error(f"for GLSL, a type is {largest}", entry.function.pos)
    if target.legacy:
        for variable in module.variables:
            if variable.space == "private" and variable.store.scalar is ir.U32:
                target.require("unsigned", variable)
        _Search(target, ir.traits.ALL).run()


@final
class _Search(Pass):
    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if node.type.scalar is ir.U32:
            self.require("unsigned", ir.Zero(ir.U32) if isinstance(node, ir.Symbol) else node)
        is_shift = isinstance(node, ir.Binary) and (node.op == "<<" or node.op == ">>")
        if is_shift or (isinstance(node, ir.Builtin) and node.overload.traits & ir.traits.BITS):
            self.require("bit_operators", node)
        if isinstance(node, ir.Index) and isinstance(node.index, ir.Constant):
            self.expression(node.base)
            return node
        return None

"""With `row_major_wrapper`, pass each row-major matrix of a uniform buffer through a function.

    u.m * v   ->   load_row_major(u.m) * v

Some old drivers ignore the order when a matrix goes from a block straight into an operation.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.buffers.rules import is_row_major
from shaderbuild_glsl.writer.rewriting import Pass
from shaderbuild_glsl.writer.target import target_of


def run(module: ir.Module, context: Context) -> None:
    if context.options["row_major_wrapper"]:
        _Loads(target_of(module, context), ir.traits.UNIFORM).run()


@final
class _Loads(Pass):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Load) or not node.place.type.traits & ir.traits.UNIFORM:
            return node
        place = node.place
        while isinstance(place, ir.Index):
            place = place.base
        is_wrapped = isinstance(node.type, (ir.Matrix, ir.Struct))
        if is_wrapped and isinstance(place, ir.Field) and is_row_major(place.member):
            return self.call("load_row_major", {"a": node}, lambda out, given: given[0], node.pos)
        return node

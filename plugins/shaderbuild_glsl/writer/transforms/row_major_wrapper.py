"""With `row_major_wrapper`, pass each row-major matrix of a uniform buffer through a function.

    u.m * v   ->   load_row_major(u.m) * v

Some old drivers ignore the order when a matrix goes from a block straight into an operation.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild_glsl.writer.layout_rules import is_row_major
from shaderbuild_glsl.writer.rewriting import Pass
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if target.options["row_major_wrapper"]:
        Pass(target, ir.traits.UNIFORM).replace(ir.Load, _wrap)


def _wrap(rewriter: Pass, node: ir.Load) -> ir.Expr:
    if not node.place.type.traits & ir.traits.UNIFORM:
        return node
    place = node.place
    while isinstance(place, ir.Index):
        place = place.base
    is_wrapped = isinstance(node.type, (ir.Matrix, ir.Struct))
    if is_wrapped and isinstance(place, ir.Field) and is_row_major(place.member):
        return rewriter.call("load_row_major", {"a": node}, lambda out, a: a, node.pos)
    return node

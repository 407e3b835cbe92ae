"""Polyfill the remainder of integers in the versions that have no `%`.

a % b   ->   a - a / b * b
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.rewriting import Pass
from shaderbuild_glsl.writer.target import target_of


def run(module: ir.Module, context: Context) -> None:
    target = target_of(module, context)
    if target.legacy:
        _Remainder(target, ir.traits.INT_DIVIDE).run()


@final
class _Remainder(Pass):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Binary) or node.op != "%":
            return node
        a, b = self.out.keep(node.left, "dividend"), self.out.keep(node.right, "divisor")
        return ir.binary("-", a, ir.binary("*", ir.binary("/", a, b), b), node.pos)

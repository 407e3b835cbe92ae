"""Take each shift count modulo the width of the shifted type.

That is WGSL's rule. GLSL and SPIR-V leave a larger count undefined.

    a << n   ->   a << (n & 31u)

A count that is known to be smaller is left alone.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_transforms.analysis.guarding import Guarding


def run(module: ir.Module, context: Context) -> None:
    if module.guarded:
        _Shifts(module, ir.traits.SHIFT).run()


@final
class _Shifts(Guarding):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Binary) or (node.op != "<<" and node.op != ">>"):
            return node
        bits = ir.scalar_of(node.type).size * 8
        if self.ranges.of(node.right)[1] < bits:
            return node
        return ir.Binary(node.op, node.left, ir.binary("&", node.right, bits - 1), node.pos)

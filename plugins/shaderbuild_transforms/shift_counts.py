"""Take each shift count modulo the width of the shifted type.

That is WGSL's rule. GLSL and SPIR-V leave a larger count undefined.

    a << n   ->   a << (n & 31u)

A count that is known to be smaller is left alone.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_transforms.analysis.guarding import Guarding, guard_operations
from shaderbuild_transforms.analysis.ranges import Ranges


def run(module: ir.Module, context: Context) -> None:
    if module.guarded:
        guard_operations(module, ir.traits.SHIFT, _is_safe, _masked)


def _is_safe(node: ir.Binary, ranges: Ranges) -> bool:
    is_shift = node.op == "<<" or node.op == ">>"
    return not is_shift or ranges.of(node.right)[1] < ir.scalar_of(node.type).size * 8


def _masked(rewriter: Guarding, node: ir.Binary) -> ir.Expr:
    count = ir.binary("&", node.right, ir.scalar_of(node.type).size * 8 - 1)
    return ir.Binary(node.op, node.left, count, node.pos)

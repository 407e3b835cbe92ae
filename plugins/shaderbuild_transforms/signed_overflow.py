"""Make signed arithmetic wrap.

WGSL's integers wrap. In HLSL signed overflow is undefined, and DXC's optimiser turns `x + 1 > x`
into `true`. Unsigned arithmetic wraps, and gives the same bits.

    a * 3 + b   ->   i32(u32(a) * 3u + u32(b))          -a   ->   i32(0u - u32(a))

An operation that is known not to overflow, such as a loop counter's step, is left alone. So is one
at module scope, which a compiler works out before it optimises.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import recast, unsigned_of
from shaderbuild.plugin import Context
from shaderbuild_transforms.analysis.guarding import Guarding
from shaderbuild_transforms.analysis.ranges import exact_range, fits


def run(module: ir.Module, context: Context) -> None:
    _Wrapping(module, ir.traits.SIGNED_ARITHMETIC).run()


@final
class _Wrapping(Guarding):
    def leave(self, node: ir.Expr) -> ir.Expr:
        scalar = node.type.scalar
        if scalar is None or not scalar.is_integer or self.function is None:
            return node
        if isinstance(node, ir.Convert):
            return recast(node.operand, scalar) if isinstance(node.operand, ir.Convert) else node
        if scalar.lowest == 0:
            return node
        if isinstance(node, ir.Binary) and (node.op == "+" or node.op == "-" or node.op == "*"):
            return self._wrapped(node, node.op, node.left, node.right)
        if isinstance(node, ir.Unary) and node.op == "-":
            return self._wrapped(node, "-", ir.constant(node.type, 0), node.operand)
        return node

    def _wrapped(self, node: ir.Expr, op: str, left: ir.Expr, right: ir.Expr) -> ir.Expr:
        signed = ir.scalar_of(node.type)
        if fits(exact_range(op, self.ranges.of(left), self.ranges.of(right)), signed):
            return node
        unsigned = unsigned_of(signed)
        result = ir.Binary(op, recast(left, unsigned), recast(right, unsigned), node.pos)
        return ir.Convert(node.type, result, node.pos)

"""Polyfill the remainder of floats.

WGSL's has the sign of the dividend. GLSL's `mod` has that of the divisor, and HLSL defines `%` only
where the signs agree.

    a % b   ->   a - b * trunc(a / b)
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import Lowering, named_for
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    Lowering(module, ir.traits.FLOAT_REMAINDER).replace(ir.Binary, _lower)


def _lower(rewriter: Lowering, node: ir.Binary) -> ir.Expr:
    if node.op == "%" and ir.scalar_of(node.type).is_float:
        width = node.type.width
        operands = {"a": ir.splat(node.left, width), "b": ir.splat(node.right, width)}
        return rewriter.call(named_for("rem", node.type), operands, _remainder, node.pos)
    return node


def _remainder(out: ir.Writer, a: ir.Expr, b: ir.Expr) -> ir.Expr:
    return ir.binary("-", a, ir.binary("*", b, ir.builtin("trunc", ir.binary("/", a, b))))

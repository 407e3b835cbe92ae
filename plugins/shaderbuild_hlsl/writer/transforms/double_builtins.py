"""Polyfill the built-ins of f64 values that DXC would compute in 32 bits, with at most a warning.

    round(x)   ->   (abs(x) + 2^52) - 2^52, with the sign of x
    sqrt(x)    ->   the root of an f32 near 1, two steps of Newton's method, and a power of two

The other roundings and the geometric functions are built from those. Any built-in that is neither
here nor native to HLSL is refused.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import Body, Lowering, joined
from shaderbuild.plugin import Context

_NATIVE: Final = frozenset("abs clamp fma max min saturate select sign transpose".split())
_SHARED: Final = frozenset(
    """cross determinant distance dot faceForward fract inverseSqrt length mix modf normalize
    reflect smoothstep step trunc""".split()
)
_WHOLE: Final = 4503599627370496.0
"""From 2^52 on, every f64 is a whole number."""
_BIAS: Final = 1023


def run(module: ir.Module, context: Context) -> None:
    Lowering(module, ir.traits.F64).replace(ir.Builtin, _lower)


def _lower(rewriter: Lowering, node: ir.Builtin) -> ir.Expr:
    if not node.overload.is_const or node.name in _NATIVE:
        return node
    if not node.arguments or node.arguments[0].type.scalar is not ir.F64:
        return node
    if node.name not in _SHARED and node.name not in _OWN:
        raise rewriter.module.error(f"HLSL has no '{node.name}' for f64", node.pos)
    return rewriter.polyfill(node, _OWN.get(node.name))


def _rounded(out: ir.Writer, x: ir.Expr, step: str, test: str) -> ir.Expr:
    near = out.let("near", ir.builtin("round", x))
    return ir.builtin("select", near, ir.binary(step, near, 1.0), ir.binary(test, near, x))


def _square_root(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    parts: list[ir.Expr] = [ir.builtin("sqrt", ir.part(x, i)) for i in range(ir.count_of(x.type))]
    return joined(parts) if parts else _root(out, x)


def _nearest(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    size = out.let("size", ir.builtin("abs", x))
    near = out.let("near", ir.binary("-", ir.binary("+", size, _WHOLE), _WHOLE))
    near.precise = True  # The sum and the difference must not cancel.
    signed = ir.builtin("select", near, ir.Unary("-", near), ir.binary("<", x, 0.0))
    has_fraction = ir.binary("&", ir.binary(">", size, 0.0), ir.binary("<", size, _WHOLE))
    return ir.builtin("select", x, signed, has_fraction)


def _root(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    high = ir.part(ir.Bitcast(ir.vector(ir.U32, 2), x), 1)
    biased = ir.convert(ir.binary("&", ir.binary(">>", high, 20), 0x7FF), ir.I32)
    half = out.let("half", ir.binary(">>", ir.binary("-", biased, _BIAS), 1))
    down = out.let("down", _power_of_two(ir.Unary("-", half)))
    near = out.let("near", ir.binary("*", ir.binary("*", x, down), down))
    near.precise = True  # The product of the two powers may not be finite.
    root = out.let("root", ir.convert(ir.builtin("sqrt", ir.convert(near, ir.F32)), ir.F64))
    for _ in range(2):
        twice = ir.binary("+", root, ir.binary("/", near, root))
        root = out.let("root", ir.binary("*", twice, 0.5))
    is_own_root = ir.binary("||", ir.binary("==", x, 0.0), ir.binary("==", biased, 0x7FF))
    return ir.builtin("select", ir.binary("*", root, _power_of_two(half)), x, is_own_root)


def _power_of_two(exponent: ir.Expr) -> ir.Expr:
    high = ir.binary("<<", ir.convert(ir.binary("+", exponent, _BIAS), ir.U32), 20)
    return ir.Bitcast(ir.F64, joined([ir.u32(0), high], ir.U32))


_OWN: Final[dict[str, Body]] = {
    "round": _nearest,
    "floor": lambda out, x: _rounded(out, x, "-", ">"),
    "ceil": lambda out, x: _rounded(out, x, "+", "<"),
    "sqrt": _square_root,
}

"""Polyfill the numeric built-ins that HLSL lacks, or has with another meaning.

- `sign` returns an i32 there, and `abs` of an unsigned value is that value.
- `asinh`, `acosh`, `atanh`, the fine and coarse `fwidth` and `quantizeToF16` do not exist.
- `frexp` loses the sign, `ldexp` overflows in its `exp2`, and `modf` returns through an argument.
- `pack2x16float` and `unpack2x16float` are built from `f32tof16` and `f16tof32`.
- `frac` of a negative number is that of its magnitude, if DXC finds it to be constant.
- `lerp` of f16 values gives invalid SPIR-V if DXC finds them to be constant.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import POLYFILLS, Lowering, joined
from shaderbuild.plugin import Context

_POLYFILLED: Final = frozenset("acosh asinh atanh fract frexp fwidthCoarse fwidthFine modf".split())


def run(module: ir.Module, context: Context) -> None:
    Lowering(module, ir.traits.BUILTIN).replace(ir.Builtin, _lower)


def _lower(rewriter: Lowering, node: ir.Builtin) -> ir.Expr:
    if not node.arguments:
        return node
    name, first = node.name, node.arguments[0]
    if name in _POLYFILLED or (name == "mix" and first.type.scalar is ir.F16):
        return rewriter.polyfill(node)
    if name == "ldexp":
        return rewriter.polyfill(node, _ldexp)
    if name.endswith("pack2x16float"):
        return rewriter.call(name, {"e": first}, _pack if name[0] == "p" else _unpack, node.pos)
    if name == "sign" and node.type.scalar in (ir.I16, ir.I64):
        return ir.builtin("clamp", first, -1, 1, pos=node.pos)
    if name == "sign" and node.type.scalar is not ir.I32:
        signs = ir.Intrinsic("sign", ir.with_scalar(node.type, ir.I32), [first], pos=node.pos)
        return ir.convert(signs, ir.scalar_of(node.type))
    if name == "abs" and ir.scalar_of(node.type).kind == "uint":
        return first
    if name == "quantizeToF16":
        return _from_halves(_to_halves(first))
    return node


def _to_halves(value: ir.Expr) -> ir.Expr:
    return ir.Intrinsic("f32tof16", ir.with_scalar(value.type, ir.U32), [value], pos=value.pos)


def _from_halves(bits: ir.Expr) -> ir.Expr:
    return ir.Intrinsic("f16tof32", ir.with_scalar(bits.type, ir.F32), [bits], pos=bits.pos)


def _pack(out: ir.Writer, pair: ir.Expr) -> ir.Expr:
    halves = out.let("halves", _to_halves(pair))
    return ir.binary("|", ir.part(halves, 0), ir.binary("<<", ir.part(halves, 1), 16))


def _unpack(out: ir.Writer, word: ir.Expr) -> ir.Expr:
    """`f16tof32` reads only the low half of each word."""
    return _from_halves(joined([word, ir.binary(">>", word, 16)], ir.U32))


def _ldexp(out: ir.Writer, x: ir.Expr, exponent: ir.Expr) -> ir.Expr:
    """DXC would otherwise be free to multiply the two powers first."""
    result = POLYFILLS["ldexp"](out, x, exponent)
    for statement in out.body:
        if isinstance(statement, ir.Bind) and statement.let.type.scalar is ir.F32:
            statement.let.precise = True
    return result

"""Spell out the numeric built-ins that HLSL lacks, or has with another meaning.

- `sign` returns an i32 there, and `abs` of an unsigned value is that value.
- `asinh`, `acosh`, `atanh`, the fine and coarse `fwidth` and `quantizeToF16` do not exist.
- `frexp` loses the sign, `ldexp` overflows in its `exp2`, and `modf` returns through an argument.
- `pack2x16float` and `unpack2x16float` are built from `f32tof16` and `f16tof32`.
- `frac` of a negative number is that of its magnitude, if DXC finds it to be constant.
- `lerp` of f16 values gives invalid SPIR-V if DXC finds them to be constant.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.walk import Lowering, joined, short_name

_BIAS: Final = 127
_FRACTION_BITS: Final = 23


def run(module: ir.Module, context: Context) -> None:
    _Builtins(module, ir.traits.BUILTIN).run()


@final
class _Builtins(Lowering):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or not node.arguments:
            return node
        name, first = node.name, node.arguments[0]
        if name in _FORMULAS:
            return self._call(node, _FORMULAS[name])
        if name == "sign" and node.type.scalar in (ir.I16, ir.I64):
            return ir.builtin("clamp", first, -1, 1, pos=node.pos)
        if name == "sign" and node.type.scalar is not ir.I32:
            signs = ir.Intrinsic("sign", ir.with_scalar(node.type, ir.I32), [first], pos=node.pos)
            return ir.convert(signs, ir.scalar_of(node.type))
        if name == "abs" and ir.scalar_of(node.type).kind == "uint":
            return first
        if name == "mix" and first.type.scalar is ir.F16:
            return self._call(node, _mix)
        if name == "quantizeToF16":
            return _from_halves(_to_halves(first))
        return node

    def _call(
        self, node: ir.Builtin, formula: Callable[[ir.Writer, list[ir.Expr]], ir.Expr | None]
    ) -> ir.Expr:
        name = node.name
        if "pack" not in name:
            name += "_" + short_name(node.arguments[0].type)
        arguments = {each: node.arguments[i] for i, each in enumerate(node.overload.parameters)}
        return self.call(name, arguments, formula, node.pos)


def _to_halves(value: ir.Expr) -> ir.Expr:
    return ir.Intrinsic("f32tof16", ir.with_scalar(value.type, ir.U32), [value], pos=value.pos)


def _from_halves(bits: ir.Expr) -> ir.Expr:
    return ir.Intrinsic("f16tof32", ir.with_scalar(bits.type, ir.F32), [bits], pos=bits.pos)


def _pack(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    halves = out.let("halves", _to_halves(given[0]))
    return ir.binary("|", ir.part(halves, 0), ir.binary("<<", ir.part(halves, 1), 16))


def _unpack(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    """`f16tof32` reads only the low half of each word."""
    return _from_halves(joined(ir.U32, [given[0], ir.binary(">>", given[0], 16)]))


def _fract(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    """The `abs` costs a GPU nothing. Without it DXC would add further terms before it subtracts."""
    return ir.builtin("abs", ir.binary("-", given[0], ir.builtin("floor", given[0])))


def _mix(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    a, b, share = given
    return ir.binary("+", a, ir.binary("*", share, ir.binary("-", b, a)))


def _log_of_root(x: ir.Expr, op: str) -> ir.Expr:
    root = ir.builtin("sqrt", ir.binary(op, ir.binary("*", x, x), 1.0))
    return ir.builtin("log", ir.binary("+", x, root))


def _asinh(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    """It is odd, and for a negative value the sum would cancel. An f16's square would overflow."""
    x = given[0]
    size = out.let("size", _log_of_root(ir.builtin("abs", ir.convert(x, ir.F32)), "+"))
    signed = ir.builtin("select", size, ir.Unary("-", size), ir.binary("<", x, 0.0))
    return ir.convert(signed, ir.scalar_of(x.type))


def _acosh(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    return ir.convert(_log_of_root(ir.convert(given[0], ir.F32), "-"), ir.scalar_of(given[0].type))


def _atanh(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    ratio = ir.binary("/", ir.binary("+", 1.0, given[0]), ir.binary("-", 1.0, given[0]))
    return ir.binary("*", ir.builtin("log", ratio), 0.5)


def _width(value: ir.Expr, grain: str) -> ir.Expr:
    across, down = ir.builtin("dpdx" + grain, value), ir.builtin("dpdy" + grain, value)
    return ir.binary("+", ir.builtin("abs", across), ir.builtin("abs", down))


def _modf(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    whole = out.let("whole", ir.builtin("trunc", given[0]))
    type = ir.result_struct("modf", whole.type)
    return ir.Construct(type, [ir.binary("-", given[0], whole), whole])


def _frexp(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    """From the bits of an f32. WGSL lets a subnormal one count as zero."""
    type = given[0].type
    single, words = ir.with_scalar(type, ir.F32), ir.with_scalar(type, ir.U32)
    bits = out.let("bits", ir.bitcast(ir.convert(given[0], ir.F32), words))
    biased = out.let("biased", ir.binary("&", ir.binary(">>", bits, _FRACTION_BITS), 0xFF))
    is_zero = out.let("is_zero", ir.binary("==", biased, 0))
    scaled = ir.binary("|", ir.binary("&", bits, 0x807FFFFF), _BIAS - 1 << _FRACTION_BITS)
    fraction = ir.builtin("select", scaled, ir.binary("&", bits, 0x80000000), is_zero)
    exponent = ir.binary("-", ir.convert(biased, ir.I32), _BIAS - 1)
    parts = [
        ir.convert(ir.bitcast(fraction, single), ir.scalar_of(type)),
        ir.builtin("select", exponent, ir.constant(exponent.type, 0), is_zero),
    ]
    return ir.Construct(ir.result_struct("frexp", type), parts)


def _ldexp(out: ir.Writer, given: list[ir.Expr]) -> ir.Expr:
    """In two steps, since the result can be finite where the power of two is not."""
    value = ir.convert(given[0], ir.F32)
    total = out.let("total", ir.builtin("clamp", given[1], 2 * (1 - _BIAS), 2 * _BIAS))
    first = out.let("first", ir.binary(">>", total, 1))
    for power in [first, ir.binary("-", total, first)]:
        bits = ir.binary("<<", ir.binary("+", power, _BIAS), _FRACTION_BITS)
        value = step = out.let("scaled", ir.binary("*", value, ir.bitcast(bits, value.type)))
        step.precise = True  # DXC would otherwise be free to multiply the two powers first.
    return ir.convert(value, ir.scalar_of(given[0].type))


_FORMULAS: Final[dict[str, Callable[[ir.Writer, list[ir.Expr]], ir.Expr | None]]] = {
    "fract": _fract,
    "asinh": _asinh,
    "acosh": _acosh,
    "atanh": _atanh,
    "fwidthCoarse": lambda out, given: _width(given[0], "Coarse"),
    "fwidthFine": lambda out, given: _width(given[0], "Fine"),
    "frexp": _frexp,
    "ldexp": _ldexp,
    "modf": _modf,
    "pack2x16float": _pack,
    "unpack2x16float": _unpack,
}

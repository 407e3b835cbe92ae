"""Polyfills of the functions of floats that work on each component."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shaderbuild import ir
from shaderbuild.lowering.polyfills.operators import add, div, mul, sub

_BIAS: Final = 127
_FRACTION_BITS: Final = 23


def _round(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    """To the nearest, and from half-way to the even one. No step here rounds."""
    size = out.let("size", ir.builtin("abs", x))
    low = out.let("low", ir.builtin("floor", size))
    side = out.let("side", ir.builtin("sign", sub(sub(size, low), 0.5)))
    odd = out.let("odd", sub(low, mul(2.0, ir.builtin("floor", mul(low, 0.5)))))
    up = add(ir.builtin("max", side, 0.0), mul(sub(1.0, ir.builtin("abs", side)), odd))
    return mul(ir.builtin("sign", x), add(low, up))


def _tanh(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    small = out.let("small", ir.builtin("exp", mul(-2.0, ir.builtin("abs", x))))
    return mul(ir.builtin("sign", x), ir.binary("/", sub(1.0, small), add(1.0, small)))


def _fract(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    """The `abs` is free. Without it a compiler may add further terms before it subtracts."""
    return ir.builtin("abs", ir.binary("-", x, ir.builtin("floor", x)))


def _log_of_root(x: ir.Expr, op: str) -> ir.Expr:
    root = ir.builtin("sqrt", ir.binary(op, ir.binary("*", x, x), 1.0))
    return ir.builtin("log", ir.binary("+", x, root))


def _asinh(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    """It is odd, and for a negative value the sum would cancel. An f16's square would overflow."""
    size = out.let("size", _log_of_root(ir.builtin("abs", ir.convert(x, ir.F32)), "+"))
    signed = ir.builtin("select", size, ir.Unary("-", size), ir.binary("<", x, 0.0))
    return ir.convert(signed, ir.scalar_of(x.type))


def _acosh(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    return ir.convert(_log_of_root(ir.convert(x, ir.F32), "-"), ir.scalar_of(x.type))


def _atanh(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    ratio = ir.binary("/", ir.binary("+", 1.0, x), ir.binary("-", 1.0, x))
    return ir.binary("*", ir.builtin("log", ratio), 0.5)


def _width(value: ir.Expr, grain: str) -> ir.Expr:
    across, down = ir.builtin("dpdx" + grain, value), ir.builtin("dpdy" + grain, value)
    return ir.binary("+", ir.builtin("abs", across), ir.builtin("abs", down))


def _modf(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    whole = out.let("whole", ir.builtin("trunc", x))
    type = ir.result_struct("modf", whole.type)
    return ir.Construct(type, [ir.binary("-", x, whole), whole])


def _frexp(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    """From the bits of an f32. WGSL lets a subnormal one count as zero."""
    type = x.type
    single, words = ir.with_scalar(type, ir.F32), ir.with_scalar(type, ir.U32)
    bits = out.let("bits", ir.bitcast(ir.convert(x, ir.F32), words))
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


def _ldexp(out: ir.Writer, x: ir.Expr, exponent: ir.Expr) -> ir.Expr:
    """In two steps, since the result can be finite where the power of two is not."""
    value = ir.convert(x, ir.F32)
    total = out.let("total", ir.builtin("clamp", exponent, 2 * (1 - _BIAS), 2 * _BIAS))
    first = out.let("first", ir.binary(">>", total, 1))
    for power in [first, ir.binary("-", total, first)]:
        bits = ir.binary("<<", ir.binary("+", power, _BIAS), _FRACTION_BITS)
        value = out.let("scaled", mul(value, ir.bitcast(bits, value.type)))
    return ir.convert(value, ir.scalar_of(x.type))


def _smoothstep(out: ir.Writer, low: ir.Expr, high: ir.Expr, x: ir.Expr) -> ir.Expr:
    ratio = ir.binary("/", ir.binary("-", x, low), ir.binary("-", high, low))
    t = out.let("t", ir.builtin("clamp", ratio, 0.0, 1.0))
    return ir.binary("*", ir.binary("*", t, t), ir.binary("-", 3.0, ir.binary("*", 2.0, t)))


def _exponentials(op: str, x: ir.Expr) -> ir.Expr:
    return mul(0.5, ir.binary(op, ir.builtin("exp", x), ir.builtin("exp", ir.Unary("-", x))))


def _trunc(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    return mul(ir.builtin("sign", x), ir.builtin("floor", ir.builtin("abs", x)))


def _mix(out: ir.Writer, a: ir.Expr, b: ir.Expr, share: ir.Expr) -> ir.Expr:
    return add(mul(a, sub(1.0, share)), mul(b, share))


def _step(out: ir.Writer, edge: ir.Expr, x: ir.Expr) -> ir.Expr:
    return ir.convert(ir.binary("<=", edge, x), ir.scalar_of(edge.type))


def _magnitude_bits(value: ir.Expr) -> ir.Expr:
    """Compilers may assume that there is no NaN, and fold a comparison of floats away."""
    single = ir.convert(value, ir.F32)
    return ir.binary("&", ir.bitcast(single, ir.with_scalar(single.type, ir.U32)), 0x7FFFFFFF)


def _is_inf(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    if x.type.scalar is ir.F64:
        return ir.binary(">", ir.builtin("abs", x), 1.7976931348623157e308)
    return ir.binary("==", _magnitude_bits(x), 0x7F800000)


def _less_or_greater(out: ir.Writer, a: ir.Expr, b: ir.Expr) -> ir.Expr:
    return ir.binary("|", ir.binary("<", a, b), ir.binary(">", a, b))


def _past_nan(name: str, a: ir.Expr, b: ir.Expr) -> ir.Expr:
    plain = ir.builtin("select", ir.builtin(name, a, b), a, ir.builtin("isNan", b))
    return ir.builtin("select", plain, b, ir.builtin("isNan", a))


def _nan_clamp(out: ir.Writer, x: ir.Expr, low: ir.Expr, high: ir.Expr) -> ir.Expr:
    return _past_nan("min", out.let("raised", _past_nan("max", x, low)), high)


POLYFILLS: Final[dict[str, Callable[..., ir.Expr]]] = {
    "acosh": _acosh,
    "asinh": _asinh,
    "atanh": _atanh,
    "cosh": lambda out, x: _exponentials("+", x),
    "fma": lambda out, a, b, c: add(mul(a, b), c),
    "fract": _fract,
    "frexp": _frexp,
    "fwidthCoarse": lambda out, x: _width(x, "Coarse"),
    "fwidthFine": lambda out, x: _width(x, "Fine"),
    "inverseSqrt": lambda out, x: div(1.0, ir.builtin("sqrt", x)),
    "isInf": _is_inf,
    "isNan": lambda out, x: ir.binary(">", _magnitude_bits(x), 0x7F800000),
    "ldexp": _ldexp,
    "lessOrGreater": _less_or_greater,
    "mix": _mix,
    "modf": _modf,
    "nanClamp": _nan_clamp,
    "nanMax": lambda out, a, b: _past_nan("max", a, b),
    "nanMin": lambda out, a, b: _past_nan("min", a, b),
    "round": _round,
    "sinh": lambda out, x: _exponentials("-", x),
    "smoothstep": _smoothstep,
    "step": _step,
    "tanh": _tanh,
    "trunc": _trunc,
}

"""LLVM's numbers as the IR's. An integer has no sign there, and is held as an unsigned one."""

from __future__ import annotations

import struct
from typing import Final

from shaderbuild import ir

_FLOAT_CODES: Final = {16: "<e", 32: "<f", 64: "<d"}


def float_of(bits: int, width: int) -> float:
    return float(struct.unpack(_FLOAT_CODES[width], bits.to_bytes(width // 8, "little"))[0])


def float_bits(number: float, scalar: ir.Scalar) -> int:
    return int.from_bytes(struct.pack(_FLOAT_CODES[scalar.size * 8], number), "little")


def as_signed(value: ir.Expr) -> ir.Expr:
    if value.type is ir.BOOL:
        return select(ir.constant(ir.I32, 0), ir.constant(ir.I32, -1), value)
    return ir.convert(value, ir.scalar_type("int", ir.scalar_of(value.type).size))


def as_unsigned(value: ir.Expr) -> ir.Expr:
    return ir.convert(value, ir.scalar_type("uint", ir.scalar_of(value.type).size))


def reinterpret(value: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    """The same bits as another scalar of the same size."""
    if value.type is scalar or (scalar.is_integer and ir.scalar_of(value.type).is_integer):
        return ir.convert(value, scalar)
    return from_words(to_words(value), scalar) if scalar.size == 2 else ir.Bitcast(scalar, value)


def from_words(words: list[ir.Expr], scalar: ir.Scalar) -> ir.Expr:
    """A scalar from the u32 that holds it in its low bits, or for 64 bits from two."""
    if scalar.size == 8:
        return ir.Bitcast(scalar, vector_of(words[:2]))
    if scalar is ir.F16:
        return ir.Swizzle(ir.Bitcast(ir.vector(ir.F16, 2), words[0]), "x")
    if scalar is ir.BOOL:
        return ir.binary("!=", ir.binary("&", words[0], 1), 0)
    return ir.Bitcast(scalar, words[0]) if scalar.is_float else ir.convert(words[0], scalar)


def to_words(value: ir.Expr) -> list[ir.Expr]:
    """The inverse of `from_words`. Bits above the value's own are zero."""
    scalar = ir.scalar_of(value.type)
    if scalar.size == 8:
        pair = ir.Bitcast(ir.vector(ir.U32, 2), value)
        return [ir.part(pair, 0), ir.part(pair, 1)]
    if scalar is ir.F16:
        return [ir.Bitcast(ir.U32, vector_of([value, ir.constant(ir.F16, 0)]))]
    return [ir.Bitcast(ir.U32, value) if scalar.is_float else ir.convert(value, ir.U32)]


def vector_of(parts: list[ir.Expr]) -> ir.Expr:
    """One part is given back as it is."""
    if len(parts) == 1:
        return parts[0]
    return ir.Construct(ir.vector(ir.scalar_of(parts[0].type), len(parts)), parts)


def component(value: ir.Expr, index: int) -> ir.Expr:
    return value if value.type.width == 1 else ir.part(value, index)


def select(otherwise: ir.Expr, chosen: ir.Expr, condition: ir.Expr) -> ir.Expr:
    return ir.builtin("select", otherwise, chosen, condition)


def or_zero(value: ir.Expr, condition: ir.Expr) -> ir.Expr:
    return select(ir.constant(value.type, 0), value, condition)


def plus(value: ir.Expr, number: int) -> ir.Expr:
    """The sum of an integer and a constant, which is folded where it can be."""
    if isinstance(value, ir.Constant):
        return ir.constant(value.type, value.value + number)
    return ir.binary("+", value, number) if number else value

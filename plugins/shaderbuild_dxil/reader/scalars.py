"""LLVM's numbers as the IR's. An integer has no sign there, and is held as an unsigned one."""

from __future__ import annotations

import struct

from shaderbuild import ir
from shaderbuild.lowering import joined, unsigned_of


def float_of(bits: int, width: int) -> float:
    code = ir.scalar_type("float", width // 8).code
    return float(struct.unpack("<" + code, bits.to_bytes(width // 8, "little"))[0])


def float_bits(number: float, scalar: ir.Scalar) -> int:
    return int.from_bytes(struct.pack("<" + scalar.code, number), "little")


def as_signed(value: ir.Expr) -> ir.Expr:
    if value.type is ir.BOOL:
        return select(ir.constant(ir.I32, 0), ir.constant(ir.I32, -1), value)
    return ir.convert(value, ir.scalar_type("int", ir.scalar_of(value.type).size))


def as_unsigned(value: ir.Expr) -> ir.Expr:
    return ir.convert(value, unsigned_of(value.type))


def reinterpret(value: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    """The same bits as another scalar of the same size."""
    if value.type is scalar or (scalar.is_integer and ir.scalar_of(value.type).is_integer):
        return ir.convert(value, scalar)
    return from_words(to_words(value), scalar) if scalar.size == 2 else ir.Bitcast(scalar, value)


def from_words(words: list[ir.Expr], scalar: ir.Scalar) -> ir.Expr:
    """A scalar from the u32 that holds it in its low bits, or for 64 bits from two."""
    if scalar.size == 8:
        return ir.Bitcast(scalar, joined(words[:2]))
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
        return [ir.Bitcast(ir.U32, joined([value, ir.constant(ir.F16, 0)]))]
    return [ir.Bitcast(ir.U32, value) if scalar.is_float else ir.convert(value, ir.U32)]


def select(otherwise: ir.Expr, chosen: ir.Expr, condition: ir.Expr) -> ir.Expr:
    return ir.builtin("select", otherwise, chosen, condition)


def or_zero(value: ir.Expr, condition: ir.Expr) -> ir.Expr:
    return select(ir.constant(value.type, 0), value, condition)


def plus(value: ir.Expr, number: int) -> ir.Expr:
    """The sum of an integer and a constant, which is folded where it can be."""
    if isinstance(value, ir.Constant):
        return ir.constant(value.type, value.value + number)
    return ir.binary("+", value, number) if number else value

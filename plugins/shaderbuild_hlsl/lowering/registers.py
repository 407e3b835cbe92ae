"""Read typed values from the raw 16-byte registers of a cbuffer."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_hlsl.lowering.addresses import Address
from shaderbuild_hlsl.lowering.walk import components, joined

REGISTER: Final = 16


def registers_for(type: ir.Type, word: ir.Scalar = ir.U32) -> ir.Array:
    return ir.array(ir.vector(word, 4), ir.round_up(type.size, REGISTER) // REGISTER)


def read(raw: ir.Expr, type: ir.Type, address: Address) -> ir.Expr:
    """The value of `type` at an address, spelled out in full, so the address may be repeated.

    `raw` is the place of an array of `vec4<u32>`, or of `u32`; for f32 values, also of `vec4<f32>`.
    Two 16-bit values share a word, the first in its low half. A 64-bit value takes two words, the
    low one first.
    """
    if type.width and not address.spread:
        size = ir.scalar_of(type).size
        if size == 4 or (size == 8 and type.width <= 2):
            return ir.bitcast(_words(raw, address, type.size // 4), type)
        if size == 2 and type.width == 1:
            return ir.bitcast(ir.convert(_half(raw, address), ir.U16), type)
        if size == 2 and address.steps_by(4) and address.offset % 4 == 0:
            count = (type.width + 1) // 2
            pairs = ir.Bitcast(
                ir.vector(ir.scalar_of(type), 2 * count), _words(raw, address, count)
            )
            return components(pairs, 0, type.width)
    indices = range(ir.count_of(type))
    return ir.Construct(
        type, [read(raw, ir.part_of(type, i), address.part(type, i)) for i in indices]
    )


def _words(raw: ir.Expr, address: Address, count: int) -> ir.Expr:
    element = ir.element_of(ir.store_of(raw.type))
    has_registers = element.width == 4
    first = address.offset % REGISTER // 4
    if has_registers and address.steps_by(REGISTER) and first + count <= 4:
        return components(ir.Load(ir.Index(raw, address.counted_in(REGISTER))), first, count)
    if count > 1:
        each = [address.moved(address.offset + 4 * i, address.terms) for i in range(count)]
        return joined(ir.scalar_of(element), [_words(raw, word, 1) for word in each])
    if not has_registers:
        return ir.Load(ir.Index(raw, address.counted_in(4)))
    register = ir.Index(raw, address.counted_in(REGISTER))
    return ir.Load(ir.Index(register, ir.binary("%", address.counted_in(4), 4)))


def _half(raw: ir.Expr, address: Address) -> ir.Expr:
    """A word with the 16 bits at the address in its low half."""
    word = _words(raw, address, 1)
    if address.steps_by(4):
        return ir.binary(">>", word, 16) if address.offset % 4 else word
    return ir.binary(">>", word, ir.binary("*", ir.binary("%", address.counted_in(1), 4), 8))

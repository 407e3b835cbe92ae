"""Polyfill the bitcasts that HLSL has no function for.

`asuint` and its kin reinterpret one 16- or 32-bit scalar as another of the same size. Any other
bitcast goes through 32-bit words, the low half or word first:

    bitcast<vec2h>(w)   ->   bitcast<vec2h>(vec2<u16>(u16(w), u16(w >> 16)))
    bitcast<u64>(v)     ->   u64(v.x) | u64(v.y) << 32
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import Lowering, components, joined, short_name
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    Lowering(module, ir.traits.SCALARS).replace(ir.Bitcast, _lower)


def _lower(rewriter: Lowering, node: ir.Bitcast) -> ir.Expr:
    source, type = node.operand, node.type
    before, after = ir.scalar_of(source.type), ir.scalar_of(type)
    if before.size == after.size and before.size <= 4:
        return node
    if before.size == after.size and before.is_integer and after.is_integer:
        return ir.convert(source, after)
    name = f"{short_name(type)}_from_{short_name(source.type)}"
    return rewriter.call(
        name, {"value": source}, lambda out, bits: _from_words(_to_words(out, bits), type), node.pos
    )


def _to_words(out: ir.Writer, value: ir.Expr) -> list[ir.Expr]:
    scalar, count = ir.scalar_of(value.type), value.type.width
    if scalar.size == 4:
        bits = out.keep(ir.bitcast(value, ir.shaped(ir.U32, count)), "words")
        return [components(bits, index, 1) for index in range(count)]
    if scalar.size == 2:
        bits = out.let("halves", ir.convert(ir.bitcast(value, ir.vector(ir.U16, count)), ir.U32))
        return [
            ir.binary("|", ir.part(bits, index), ir.binary("<<", ir.part(bits, index + 1), 16))
            for index in range(0, count, 2)
        ]
    words: list[ir.Expr] = []
    for index in range(count):
        part = components(value, index, 1)
        if scalar.is_float:
            low, high = out.var("low", ir.U32), out.var("high", ir.U32)
            out.evaluate(ir.Intrinsic("asuint", ir.VOID, [part, low, high]))
            words += [ir.Load(low), ir.Load(high)]
        else:
            words += [ir.convert(part, ir.U32), ir.convert(ir.binary(">>", part, 32), ir.U32)]
    return words


def _from_words(words: list[ir.Expr], type: ir.Type) -> ir.Expr:
    scalar = ir.scalar_of(type)
    if scalar.size == 4:
        return ir.bitcast(joined(words, ir.U32), type)
    if scalar.size == 2:
        halves = [half for word in words for half in [word, ir.binary(">>", word, 16)]]
        return ir.bitcast(joined(halves, ir.U16), type)
    return joined([_wide(words[i], words[i + 1], scalar) for i in range(0, len(words), 2)], scalar)


def _wide(low: ir.Expr, high: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    if scalar.is_float:
        return ir.Intrinsic("asdouble", scalar, [low, high])
    return ir.binary("|", ir.convert(low, ir.U64), ir.binary("<<", ir.convert(high, ir.U64), 32))

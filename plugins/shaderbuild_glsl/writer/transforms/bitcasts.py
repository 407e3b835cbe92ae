"""Turn each bitcast into GLSL's functions for its two types.

    bitcast<u32>(f)           ->   floatBitsToUint(f)
    bitcast<vec2<f16>>(f)     ->   unpackFloat2x16(floatBitsToUint(f))

Between components of different sizes, the bits go by way of 32-bit words.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import joined, recast
from shaderbuild_glsl.writer.rewriting import Pass, call
from shaderbuild_glsl.writer.target import Target

# For each size: the words for a float, a signed and an unsigned integer in the functions' names.
_WORDS: Final = {
    2: ("Float16", "Int16", "Uint16"),
    4: ("Float", "Int", "Uint"),
    8: ("Double", "Int64", "Uint64"),
}


def run(module: ir.Module, target: Target) -> None:
    Pass(target, ir.traits.BITCAST).replace(ir.Bitcast, _lower)


def _word(scalar: ir.Scalar) -> str:
    return _WORDS[scalar.size][["float", "int", "uint"].index(scalar.kind)]


def _carrier(scalar: ir.Scalar) -> ir.Scalar:
    """The type of this size that GLSL packs into words, and out of them."""
    return scalar if scalar.is_float and scalar.size != 4 else ir.scalar_type("uint", scalar.size)


def _packer(scalar: ir.Scalar, count: int) -> str:
    kind = "Uint" if scalar.is_integer else "Float" if scalar.size == 2 else "Double"
    return f"pack{kind}{count}x{16 if scalar.size == 2 else 32}"


def _lower(rewriter: Pass, node: ir.Bitcast) -> ir.Expr:
    source, wanted = ir.scalar_of(node.operand.type), ir.scalar_of(node.type)
    if source.size == wanted.size:
        return _alike(rewriter, node.operand, wanted, node)
    if node.type.size == 2:
        bits = _alike(rewriter, node.operand, ir.scalar_type("uint", source.size), node)
        name = "pack16" if wanted.size == 2 else "unpack8"
        type = ir.shaped(ir.scalar_type("uint", wanted.size), node.type.width)
        return _alike(rewriter, call(name, type, [bits]), wanted, node)
    words = _to_words(rewriter.out, _alike(rewriter, node.operand, _carrier(source), node))
    return _alike(rewriter, _from_words(rewriter.out, words, _carrier(wanted)), wanted, node)


def _alike(rewriter: Pass, value: ir.Expr, wanted: ir.Scalar, node: ir.Expr) -> ir.Expr:
    source = ir.scalar_of(value.type)
    if source.is_float == wanted.is_float:
        return recast(value, wanted)
    rewriter.require("bitcast", node)
    if wanted.size != 4:
        rewriter.require("int16" if wanted.size == 2 else "int64", node)
    if source is ir.F16 or wanted is ir.F16:
        rewriter.require("f16", node)
    name = f"{_word(source).lower()}BitsTo{_word(wanted)}"
    return call(name, ir.with_scalar(value.type, wanted), [value])


def _to_words(out: ir.Writer, value: ir.Expr) -> ir.Expr:
    scalar, width = ir.scalar_of(value.type), value.type.width
    if scalar.size == 4:
        return value
    if scalar.size == 1:
        return call("pack32", ir.U32, [value])
    name = _packer(scalar, 2)
    if value.type.size == (4 if scalar.size == 2 else 8):
        if scalar.size == 2:
            return call(name, ir.U32, [value])
        return call("un" + name, ir.vector(ir.U32, 2), [value])
    value = out.keep(value, "bits")
    halves = ["xy", "zw"] if width == 4 else ["x", "y"]
    return joined([_to_words(out, ir.Swizzle(value, half)) for half in halves])


def _from_words(out: ir.Writer, words: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    width = words.type.width
    if scalar.size == 4:
        return words
    if scalar.size == 1:
        return call("unpack8", ir.vector(scalar, 4), [words])
    if scalar.size == 2 and width == 1:
        return call("un" + _packer(scalar, 2), ir.vector(scalar, 2), [words])
    if scalar.size == 8 and width == 2:
        return call(_packer(scalar, 2), scalar, [words])
    words = out.keep(words, "words")
    halves = ["xy", "zw"] if width == 4 else ["x", "y"]
    return joined([_from_words(out, ir.Swizzle(words, half), scalar) for half in halves])

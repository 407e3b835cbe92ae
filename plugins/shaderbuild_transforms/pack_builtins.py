"""Polyfill the built-ins that pack integers and normalised floats into a word, or unpack them.

    pack4x8unorm(e)    ->   the four bytes vec4<u32>(0.5 + 255.0 * saturate(e)), lowest first
    unpack4xI8(e)      ->   (vec4<i32>(i32(e)) << vec4(24, 16, 8, 0)) >> vec4(24)
    dot4U8Packed(a, b) ->   dot(unpack4xU8(a), unpack4xU8(b))

Halves round up, as WGSL says, where a target's own forms round to even. `pack2x16float` and
`unpack2x16float` stay, since they need a conversion that only the target has.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import Lowering
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    Lowering(module, ir.traits.PACKING).replace(ir.Builtin, _lower)


def _lower(rewriter: Lowering, node: ir.Builtin) -> ir.Expr:
    if not node.overload.traits & ir.traits.PACKING or node.name.endswith("float"):
        return node
    if node.name.startswith("dot"):
        name = "unpack4xI8" if node.type is ir.I32 else "unpack4xU8"
        left, right = [_call(rewriter, name, each, node.pos) for each in node.arguments]
        return ir.builtin("dot", left, right, pos=node.pos)
    return _call(rewriter, node.name, node.arguments[0], node.pos)


def _call(rewriter: Lowering, name: str, argument: ir.Expr, pos: int) -> ir.Expr:
    lanes = _Lanes(name)
    body = lanes.pack if name.startswith("pack") else lanes.unpack
    return rewriter.call(name, {"e": argument}, body, pos)


@final
class _Lanes:
    """The parts of a word, as a built-in's name describes them."""

    def __init__(self, name: str) -> None:
        self.count = 4 if "4x" in name else 2
        self.bits = 32 // self.count
        self.signed = "snorm" in name or "I8" in name
        self.normalised = name.endswith("norm")
        self.clamps = name.endswith("Clamp")
        self.mask = (1 << self.bits) - 1
        self.highest = self.mask >> 1 if self.signed else self.mask

    def _offsets(self, from_top: bool) -> ir.Expr:
        offsets = list(range(0, 32, self.bits))
        if from_top:
            offsets.reverse()
        return ir.Constant(ir.vector(ir.U32, self.count), tuple(offsets))

    def pack(self, out: ir.Writer, value: ir.Expr) -> ir.Expr:
        if self.normalised:
            unit = ir.builtin("clamp", value, -1.0 if self.signed else 0.0, 1.0)
            scaled = ir.binary("+", 0.5, ir.binary("*", self.highest, unit))
            value = ir.convert(ir.builtin("floor", scaled), ir.I32)
        elif self.clamps and self.signed:
            value = ir.builtin("clamp", value, ~self.highest, self.highest)
        elif self.clamps:
            value = ir.builtin("min", value, self.highest)
        low_bits = ir.binary("&", ir.convert(value, ir.U32), self.mask)
        lanes = out.let("lanes", ir.binary("<<", low_bits, self._offsets(False)))
        word = ir.part(lanes, 0)
        for index in range(1, self.count):
            word = ir.binary("|", word, ir.part(lanes, index))
        return word

    def unpack(self, out: ir.Writer, word: ir.Expr) -> ir.Expr:
        words = ir.splat(word, self.count)
        if self.signed:
            on_top = ir.convert(ir.binary("<<", words, self._offsets(True)), ir.I32)
            lanes = ir.binary(">>", on_top, 32 - self.bits)
        else:
            lanes = ir.binary("&", ir.binary(">>", words, self._offsets(False)), self.mask)
        if not self.normalised:
            return lanes
        unit = ir.binary("/", ir.convert(out.let("lanes", lanes), ir.F32), self.highest)
        return ir.builtin("max", unit, -1.0) if self.signed else unit

"""A place in memory whose type is not the source's, and how to read and write through it."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from shaderbuild import ir
from shaderbuild.lowering.build import each_part, part_at
from shaderbuild.lowering.memory import Address, read_words, word_at
from shaderbuild.lowering.search import holds_array


@mypyc_attr(allow_interpreted_subclasses=True)
class View:
    """A place that holds a `type`. Subclasses say how to reach its parts and its leaves."""

    def __init__(self, type: ir.Type) -> None:
        self.type: Final = type
        self.unrolled = 4
        """The length above which an array is copied by a loop."""

    def field(self, index: int) -> View:
        raise NotImplementedError

    def element(self, index: ir.Expr) -> View:
        raise NotImplementedError

    def is_leaf(self) -> bool:
        """Whether it is loaded and stored in one piece."""
        raise NotImplementedError

    def place(self) -> ir.Expr:
        """That of a leaf, or what an atomic operation or a query of the length takes."""
        raise NotImplementedError

    def part(self, index: ir.Expr) -> View:
        is_member = isinstance(self.type, ir.Struct)
        return self.field(ir.evaluate(index, {})) if is_member else self.element(index)

    def follow(self, place: ir.Expr, rewriter: ir.Rewriter, keeps: bool = False) -> View:
        """The view of a place whose root has this one. `keeps` gives each index a name."""
        if isinstance(place, ir.Field):
            return self.follow(place.base, rewriter, keeps).field(place.index)
        if isinstance(place, ir.Swizzle):
            return self.follow(place.base, rewriter, keeps).element(ir.u32(place.indices()[0]))
        if not isinstance(place, ir.Index):
            return self
        base, index = self.follow(place.base, rewriter, keeps), rewriter.expression(place.index)
        return base.element(rewriter.out.keep(index, "index") if keeps else index)

    def load(self, out: ir.Writer) -> ir.Expr:
        type = self.type
        if self.is_leaf():
            return ir.Load(self.place(), out.pos)
        if isinstance(type, ir.Array) and type.count > self.unrolled:
            copy = out.var("copy", type)
            index, body = out.for_range(0, type.count)
            body.store(ir.Index(copy, index), self.element(index).load(body))
            return ir.Load(copy)
        parts = [self.part(ir.u32(index)).load(out) for index in range(ir.count_of(type))]
        return ir.Construct(type, parts, out.pos)

    def store(self, out: ir.Writer, value: ir.Expr) -> None:
        """But for a leaf, `value` must be cheap to repeat. Padding is never written."""
        if self.is_leaf():
            out.store(self.place(), value)
            return
        for body, index in each_part(out, self.type, self.unrolled):
            self.part(index).store(body, part_at(value, index))


@final
class WordView(View):
    """Bytes of an array of words, or of vectors of four words."""

    def __init__(self, type: ir.Type, words: ir.Expr, address: Address) -> None:
        super().__init__(type)
        self.words = words
        self.address = address

    def field(self, index: int) -> View:
        address = self.address.part(self.type, index)
        return WordView(ir.part_of(self.type, index), self.words, address)

    def element(self, index: ir.Expr) -> View:
        address = self.address.element(self.type, index)
        return WordView(ir.element_of(self.type), self.words, address)

    def is_leaf(self) -> bool:
        return self.type.width == 1 or isinstance(self.type, ir.Atomic)

    def place(self) -> ir.Expr:
        return word_at(self.words, self.address)

    def load(self, out: ir.Writer) -> ir.Expr:
        if holds_array(self.type):
            return super().load(out)
        return read_words(self.words, self.type, self.address)

    def store(self, out: ir.Writer, value: ir.Expr) -> None:
        size = self.type.size
        if not self.is_leaf():
            super().store(out, value)
        elif size == 8:
            halves = out.let("halves", ir.bitcast(value, ir.vector(ir.U32, 2)))
            following = self.address.moved(self.address.offset + 4, self.address.terms)
            out.store(self.place(), ir.part(halves, 0))
            out.store(word_at(self.words, following), ir.part(halves, 1))
        elif size == 4:
            out.store(self.place(), ir.bitcast(value, ir.U32))
        else:
            # Another invocation may own the rest of the word.
            byte = ir.binary("%", self.address.counted_in(1), 4)
            shift = out.let("shift", ir.binary("*", byte, 8))
            mask = out.let("mask", ir.binary("<<", (1 << size * 8) - 1, shift))
            bits = ir.binary("&", ir.bitcast(ir.splat(value, 4 // size), ir.U32), mask)
            out.evaluate(ir.builtin("atomicAnd", self.place(), ir.Unary("~", mask)))
            out.evaluate(ir.builtin("atomicOr", self.place(), bits))

"""A place in a buffer whose GLSL type is not the source's, and how to read and write through it."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import Address, read_words, word_at

_MAX_UNROLLED: Final = 4


class View:
    """A place that holds a `type`. Subclasses say how to reach its parts and its leaves."""

    def __init__(self, type: ir.Type) -> None:
        self.type = type

    def field(self, index: int) -> View:
        raise NotImplementedError

    def element(self, index: ir.Expr) -> View:
        raise NotImplementedError

    def is_leaf(self) -> bool:
        """Whether it is loaded and stored in one piece."""
        raise NotImplementedError

    def write(self, out: ir.Writer, value: ir.Expr) -> None:
        raise NotImplementedError

    def place(self) -> ir.Expr:
        """What an atomic operation or `length()` takes."""
        raise NotImplementedError

    def part(self, index: int) -> View:
        return (
            self.field(index) if isinstance(self.type, ir.Struct) else self.element(ir.u32(index))
        )

    def load(self, out: ir.Writer) -> ir.Expr:
        if self.is_leaf():
            return ir.Load(self.place(), out.pos)
        type = self.type
        count = ir.count_of(type)
        if isinstance(type, ir.Array) and count > _MAX_UNROLLED:
            copy = out.var("copy", type)
            index, body = out.for_range(0, count)
            body.store(ir.Index(copy, index), self.element(index).load(body))
            return ir.Load(copy)
        return ir.Construct(type, [self.part(index).load(out) for index in range(count)], out.pos)

    def store(self, out: ir.Writer, source: ir.Expr) -> None:
        """`source` is a value that is cheap to repeat. Padding is never written."""
        type = self.type
        count = ir.count_of(type)
        if self.is_leaf():
            self.write(out, source)
        elif isinstance(type, ir.Array) and count > _MAX_UNROLLED:
            index, body = out.for_range(0, count)
            is_zero = isinstance(source, ir.Zero)
            self.element(index).store(
                body, ir.Zero(type.element) if is_zero else ir.Index(source, index)
            )
        else:
            for number in range(count):
                self.part(number).store(out, ir.part(source, number))


@final
class TwinView(View):
    """A place of a twin type. A block has no type of its own, so it is never a leaf."""

    def __init__(
        self, type: ir.Type, at: ir.Expr, indices: dict[ir.Struct, list[int]], is_block: bool
    ) -> None:
        super().__init__(type)
        self.at = at
        self.indices = indices
        self.is_block = is_block

    def field(self, index: int) -> View:
        twin = ir.store_of(self.at.type)
        assert isinstance(twin, ir.Struct)
        moved = self.indices[twin][index] if twin in self.indices else index
        return TwinView(ir.part_of(self.type, index), ir.Field(self.at, moved), self.indices, False)

    def element(self, index: ir.Expr) -> View:
        element = ir.element_of(self.type)
        if isinstance(self.type, ir.Vector) and isinstance(index, ir.Constant):
            return TwinView(element, ir.part(self.at, index.value), self.indices, False)
        return TwinView(element, ir.Index(self.at, index), self.indices, self.is_block)

    def is_leaf(self) -> bool:
        return not self.is_block and ir.store_of(self.at.type) is self.type

    def write(self, out: ir.Writer, value: ir.Expr) -> None:
        out.store(self.at, value)

    def place(self) -> ir.Expr:
        return self.at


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
        return read_words(self.words, self.type, self.address, out)

    def write(self, out: ir.Writer, value: ir.Expr) -> None:
        scalar = ir.scalar_of(self.type)
        if scalar.size == 8:
            halves = out.let("halves", ir.bitcast(value, ir.vector(ir.U32, 2)))
            following = self.address.moved(self.address.offset + 4, self.address.terms)
            out.store(self.place(), ir.part(halves, 0))
            out.store(word_at(self.words, following), ir.part(halves, 1))
        elif scalar.size == 4:
            out.store(self.place(), ir.bitcast(value, ir.U32))
        else:
            # Another invocation may own the rest of the word.
            shift = out.let(
                "shift", ir.binary("*", ir.binary("%", self.address.counted_in(1), 4), 8)
            )
            mask = out.let("mask", ir.binary("<<", (1 << scalar.size * 8) - 1, shift))
            bits = ir.binary("&", ir.bitcast(ir.splat(value, 4 // scalar.size), ir.U32), mask)
            for name, operand in [("atomicAnd", ir.Unary("~", mask)), ("atomicOr", bits)]:
                out.evaluate(ir.Intrinsic(name, ir.U32, [self.place(), operand], ir.traits.EFFECT))

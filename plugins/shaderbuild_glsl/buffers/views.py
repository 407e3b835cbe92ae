"""A place in a buffer whose GLSL type is not the source's, and how to read and write through it."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild_glsl.rewriting import recast, value_at, vector_of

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
        """Whether `read` and `write` take it in one piece."""
        raise NotImplementedError

    def read(self, out: ir.Writer) -> ir.Expr:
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
            return self.read(out)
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

    def read(self, out: ir.Writer) -> ir.Expr:
        return ir.Load(self.at, out.pos)

    def write(self, out: ir.Writer, value: ir.Expr) -> None:
        out.store(self.at, value)

    def place(self) -> ir.Expr:
        return self.at


@final
class WordView(View):
    """Bytes of an array of words, or of vectors of four words.

    The offset is `fixed` plus each index of `terms` times its stride. `member` is the nearest one
    around the place. `step` is the distance between a vector's components, or 0 if they touch.
    """

    def __init__(
        self,
        type: ir.Type,
        words: ir.Expr,
        fixed: int,
        terms: list[tuple[ir.Expr, int]],
        member: ir.Member | None,
        step: int,
    ) -> None:
        super().__init__(type)
        self.words = words
        self.fixed = fixed
        self.terms = terms
        self.member = member
        self.step = step
        self.unit = ir.element_of(ir.store_of(words.type))

    def field(self, index: int) -> View:
        assert isinstance(self.type, ir.Struct)
        member = self.type.members[index]
        return WordView(member.type, self.words, self.fixed + member.offset, self.terms, member, 0)

    def element(self, index: ir.Expr) -> View:
        type, member, step = self.type, self.member, 0
        if isinstance(type, ir.Array):
            stride = type.stride
        elif isinstance(type, ir.Matrix):
            stride = (member.matrix_stride if member is not None else 0) or type.stride
            if member is not None and member.row_major:
                stride, step = type.element.size, stride
        else:
            stride = self.step or ir.scalar_of(type).size
        fixed, terms = self.fixed, self.terms
        if isinstance(index, ir.Constant):
            fixed += index.value * stride
        else:
            terms = [*terms, (recast(index, ir.U32), stride)]
        return WordView(ir.element_of(type), self.words, fixed, terms, member, step)

    def is_leaf(self) -> bool:
        if not isinstance(self.type, ir.Vector):
            return self.type.width == 1 or isinstance(self.type, ir.Atomic)
        in_one = self.unit.width == 4 and self._is_fixed_in(16) and not self.step
        return in_one and self.type.element.size == 4 and self.fixed % 16 + self.type.size <= 16

    def _is_fixed_in(self, unit: int) -> bool:
        """Whether the offset within a unit of this many bytes is known."""
        return all(stride % unit == 0 for _, stride in self.terms)

    def _offset(self, unit: int, extra: int = 0) -> ir.Expr:
        """The offset in whole units."""
        scale = unit if self._is_fixed_in(unit) else 1
        fixed = (self.fixed + extra) // scale
        total: ir.Expr | None = ir.u32(fixed) if fixed or not self.terms else None
        for index, stride in self.terms:
            term = index if stride == scale else ir.binary("*", index, stride // scale)
            total = term if total is None else ir.binary("+", total, term)
        assert total is not None
        return total if scale == unit else ir.binary("/", total, unit)

    def _within(self, whole: ir.Expr, size: int, extra: int = 0) -> ir.Expr:
        """The component, of `size` bytes, that lies at this offset in a vector."""
        count = ir.store_of(whole.type).width
        if self._is_fixed_in(size * count):
            return ir.part(whole, (self.fixed + extra) // size % count)
        return ir.Index(whole, ir.binary("%", self._offset(size, extra), count))

    def _word(self, extra: int = 0) -> ir.Expr:
        unit = ir.Index(self.words, self._offset(self.unit.size, extra))
        return unit if self.unit.width == 1 else self._within(unit, 4, extra)

    def place(self) -> ir.Expr:
        return self._word()

    def read(self, out: ir.Writer) -> ir.Expr:
        type = self.type
        if isinstance(type, ir.Vector):
            whole = ir.Load(ir.Index(self.words, self._offset(16)), out.pos)
            letters = "xyzw"[self.fixed % 16 // 4 :][: type.count]
            return ir.bitcast(whole if type.count == 4 else ir.Swizzle(whole, letters), type)
        scalar = ir.scalar_of(type)
        word = value_at(self._word())
        if scalar.size == 8:
            return ir.bitcast(vector_of([word, value_at(self._word(4))]), scalar)
        if scalar.size == 4:
            return ir.bitcast(word, scalar)
        return self._within(ir.bitcast(word, ir.vector(scalar, 4 // scalar.size)), scalar.size)

    def write(self, out: ir.Writer, value: ir.Expr) -> None:
        scalar = ir.scalar_of(self.type)
        if scalar.size == 8:
            halves = out.let("halves", ir.bitcast(value, ir.vector(ir.U32, 2)))
            out.store(self._word(), ir.part(halves, 0))
            out.store(self._word(4), ir.part(halves, 1))
        elif scalar.size == 4:
            out.store(self._word(), ir.bitcast(value, ir.U32))
        else:
            # Another invocation may own the rest of the word.
            shift = out.let("shift", ir.binary("*", ir.binary("%", self._offset(1), 4), 8))
            mask = out.let("mask", ir.binary("<<", (1 << scalar.size * 8) - 1, shift))
            bits = ir.binary("&", ir.bitcast(ir.splat(value, 4 // scalar.size), ir.U32), mask)
            for name, operand in [("atomicAnd", ir.Unary("~", mask)), ("atomicOr", bits)]:
                out.evaluate(ir.Intrinsic(name, ir.U32, [self._word(), operand], ir.traits.EFFECT))

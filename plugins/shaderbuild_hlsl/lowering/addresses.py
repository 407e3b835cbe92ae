"""Where in a buffer a place lies."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir


@final
class Address:
    """`offset` bytes, plus each of `terms`: a u32 expression and the bytes that it counts in.

    `matrix_stride` and `row_major` are those of the last member on the way. `spread` is the
    distance between the components of a row-major matrix's column, and 0 for any other vector.
    """

    def __init__(
        self,
        offset: int,
        terms: list[tuple[ir.Expr, int]],
        matrix_stride: int = 0,
        row_major: bool = False,
        spread: int = 0,
    ) -> None:
        self.offset: Final = offset
        self.terms: Final = terms
        self.matrix_stride: Final = matrix_stride
        self.row_major: Final = row_major
        self.spread: Final = spread

    def order(self) -> tuple[int, bool, int]:
        """All that the layout of a type at this address depends on."""
        return self.matrix_stride, self.row_major, self.spread

    def moved(self, offset: int, terms: list[tuple[ir.Expr, int]]) -> Address:
        return Address(offset, terms, self.matrix_stride, self.row_major, self.spread)

    def part(self, whole: ir.Type, index: int) -> Address:
        if isinstance(whole, ir.Struct):
            member = whole.members[index]
            offset = self.offset + member.offset
            return Address(offset, self.terms, member.matrix_stride, member.row_major)
        return self._inside(whole, self.offset + index * self._stride(whole), self.terms)

    def element(self, whole: ir.Type, index: ir.Expr) -> Address:
        if isinstance(index, ir.Constant):
            return self.part(whole, index.value)
        terms = [*self.terms, (ir.convert(index, ir.U32), self._stride(whole))]
        return self._inside(whole, self.offset, terms)

    def _stride(self, whole: ir.Type) -> int:
        if isinstance(whole, ir.Array):
            return whole.stride
        if isinstance(whole, ir.Matrix):
            return whole.element.size if self.row_major else self.matrix_stride or whole.stride
        return self.spread or ir.scalar_of(whole).size

    def _inside(self, whole: ir.Type, offset: int, terms: list[tuple[ir.Expr, int]]) -> Address:
        if isinstance(whole, ir.Array):
            return Address(offset, terms, self.matrix_stride, self.row_major)
        if isinstance(whole, ir.Matrix) and self.row_major:
            row = self.matrix_stride or ir.vector(whole.element, whole.columns).align
            return Address(offset, terms, 0, False, row)
        return Address(offset, terms)

    def steps_by(self, unit: int) -> bool:
        """Whether the remainder of the address by `unit` is known: it is that of `offset`."""
        for _, stride in self.terms:
            if stride % unit:
                return False
        return True

    def counted_in(self, unit: int) -> ir.Expr:
        """The address divided by `unit`, rounded down."""
        if not self.steps_by(unit):
            return ir.binary("/", self.counted_in(1), unit)
        start = self.offset // unit & 0xFFFFFFFF
        total: ir.Expr | None = ir.u32(start) if start or not self.terms else None
        for index, stride in self.terms:
            term = index if stride == unit else ir.Binary("*", index, ir.u32(stride // unit))
            total = term if total is None else ir.Binary("+", total, term)
        assert total is not None
        return total


def address_of(place: ir.Expr, mapper: ir.Mapper) -> Address:
    """The address of a place in its buffer. Its indices are passed through `mapper`."""
    if isinstance(place, ir.Field):
        return address_of(place.base, mapper).part(place.struct, place.index)
    if isinstance(place, ir.Index) and not is_descriptor_array(place.base):
        outer = address_of(place.base, mapper)
        return outer.element(ir.store_of(place.base.type), mapper.expression(place.index))
    if isinstance(place, ir.Swizzle):
        outer = address_of(place.base, mapper)
        return outer.part(ir.store_of(place.base.type), "xyzw".index(place.letters))
    return Address(0, [])


def is_descriptor_array(place: ir.Expr) -> bool:
    """Whether indexing it picks a buffer. A buffer of a wide module is always a struct."""
    while isinstance(place, ir.Index):
        place = place.base
    return isinstance(place, ir.Variable) and "descriptors" in place.notes


def is_in(space: str, node: ir.Expr) -> bool:
    type = node.type
    return isinstance(type, ir.Pointer) and type.space == space

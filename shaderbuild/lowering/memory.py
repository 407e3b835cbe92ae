"""Where in a buffer a place lies, and typed reads of its raw words."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering.build import components, joined, recast

REGISTER: Final = 16
"""The bytes of a vector of four words, in which a uniform buffer is read."""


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
        terms = [*self.terms, (recast(index, ir.U32), self._stride(whole))]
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
    """Whether indexing it picks a buffer. A buffer in such an array is always a struct."""
    while isinstance(place, ir.Index):
        place = place.base
    return isinstance(place, ir.Variable) and "descriptors" in place.decorations


def registers_for(size: int, word: ir.Scalar = ir.U32) -> ir.Array:
    """The array of vectors of four words that holds so many bytes."""
    return ir.array(ir.vector(word, 4), ir.round_up(size, REGISTER) // REGISTER)


def word_at(raw: ir.Expr, address: Address) -> ir.Expr:
    """The place of the word with that byte. `raw` is an array of words, or of vectors of four."""
    if ir.element_of(ir.store_of(raw.type)).width == 1:
        return ir.Index(raw, address.counted_in(4))
    return _within(ir.Index(raw, address.counted_in(REGISTER)), address, 4)


def read_words(raw: ir.Expr, type: ir.Type, address: Address) -> ir.Expr:
    """The value at an address, whose indices may be repeated. The low bytes come first."""
    if type.width and not address.spread:
        scalar = ir.scalar_of(type)
        if scalar.size == 4 or (scalar.size == 8 and type.width <= 2):
            return ir.bitcast(_words(raw, address, type.size // 4), type)
        if type.width == 1:
            parts = ir.bitcast(_words(raw, address, 1), ir.vector(scalar, 4 // scalar.size))
            return _within(parts, address, scalar.size)
        if scalar.size == 2 and address.steps_by(4) and address.offset % 4 == 0:
            count = (type.width + 1) // 2
            pairs = ir.Bitcast(ir.vector(scalar, 2 * count), _words(raw, address, count))
            return components(pairs, 0, type.width)
    values: list[ir.Expr] = []
    for number in range(ir.count_of(type)):
        part, at = ir.part_of(type, number), address.part(type, number)
        is_empty = isinstance(type, ir.Struct) and type.members[number].size == 0
        values.append(ir.Zero(part) if is_empty else read_words(raw, part, at))
    return ir.Construct(type, values)


def _words(raw: ir.Expr, address: Address, count: int) -> ir.Expr:
    first = address.offset % REGISTER // 4
    has_registers = ir.element_of(ir.store_of(raw.type)).width == 4
    if has_registers and address.steps_by(REGISTER) and first + count <= 4:
        return components(ir.Load(ir.Index(raw, address.counted_in(REGISTER))), first, count)
    each = [address.moved(address.offset + 4 * index, address.terms) for index in range(count)]
    return joined([ir.Load(word_at(raw, word)) for word in each])


def _within(vector: ir.Expr, address: Address, size: int) -> ir.Expr:
    """The component, of `size` bytes, that lies at the address."""
    count = ir.store_of(vector.type).width
    if address.steps_by(size * count):
        return ir.part(vector, address.offset // size % count)
    return ir.Index(vector, ir.binary("%", address.counted_in(size), count))

"""Find a WGSL type for the bytes of a type that has a layout of its own, or atomic parts."""

from __future__ import annotations

from typing import Final, TypeAlias, final

from shaderbuild import ir

Paths: TypeAlias = frozenset[tuple[int, ...]]
"""The atomic parts of a type. A step is a member's index, or ANY for an element or a component."""

ANY: Final = -1
_MAX_ELEMENTS: Final = 256
_UNLIMITED: Final = 1 << 48


class LayoutError(Exception):
    """WGSL cannot put something where it is. The argument says what."""


def is_natural(type: ir.Type) -> bool:
    """Whether a struct's attributes, or an array's element, give WGSL its own level's layout."""
    if isinstance(type, ir.Array):
        return type.stride == ir.round_up(type.element.size, type.element.align)
    if not isinstance(type, ir.Struct):
        return True
    end = 0
    for index, member in enumerate(type.members):
        if member.row_major or member.matrix_stride not in (0, _column_stride(member.type)):
            return False
        if member.align < member.type.align or member.size < member.type.size:
            return False
        if member.offset < end or member.offset % member.align or (member.offset and not index):
            return False
        end = member.offset + member.size
    return True


def _column_stride(type: ir.Type) -> int:
    type = ir.innermost(type)
    return type.stride if isinstance(type, ir.Matrix) else 0


@final
class Shape:
    """How a `value` lies in memory as a `memory`.

    A struct has a part for each member, found at `slots` (-1 if it takes no room). Anything else
    has one part, which is `wrapped` in a struct where the stride asks for that. The part of a
    `transposed` matrix is a row.
    """

    def __init__(self, value: ir.Type, memory: ir.Type) -> None:
        self.value: Final = value
        self.memory: Final = memory
        self.parts: list[Shape] = []
        self.slots: list[int] = []
        self.wrapped = False
        self.transposed = False

    def is_plain(self) -> bool:
        return self.memory is self.value and not self.transposed and not self._hides_rows()

    def _hides_rows(self) -> bool:
        """An array of square matrices has the same type whichever way they lie."""
        return bool(self.parts) and not self.slots and not self.parts[0].is_plain()


@final
class Shapes:
    """Without `exact`, offsets and strides may change, as in memory that no host can see.

    Without `arrays`, which immediate data cannot hold, each element is a member of a struct.
    """

    def __init__(self, exact: bool, arrays: bool = True) -> None:
        self._exact = exact
        self._arrays = arrays
        self._known: dict[object, Shape] = {}
        self._wrappers: dict[tuple[ir.Type, int], ir.Struct] = {}

    def of(self, type: ir.Type, atomics: Paths) -> Shape:
        return self._within(type, atomics, None, _UNLIMITED, _UNLIMITED)

    def is_uniform(self, member: ir.Member, end: int) -> bool:
        """Whether a member, with room up to `end`, meets the stricter rules of uniform buffers."""
        room = end - member.offset
        try:
            memory = self._within(member.type, frozenset(), member, member.offset | 16, room).memory
        except LayoutError:
            return False
        return _is_uniform(memory, member.offset, room)

    def _within(
        self, type: ir.Type, atomics: Paths, member: ir.Member | None, start: int, room: int
    ) -> Shape:
        """`start` is a multiple of every alignment allowed, and `room` the bytes that are free."""
        align = min(start & -start, 16)
        while True:
            shape = self._shape(type, atomics, member, align)
            if shape.memory.size <= room or not self._exact:
                return shape
            # A struct's size is rounded up to its alignment, so less of that may make it fit.
            if align <= 2:
                raise LayoutError(f"a {type.name} in {room} bytes")
            align //= 2

    def _shape(self, type: ir.Type, atomics: Paths, member: ir.Member | None, align: int) -> Shape:
        align = align if self._exact else 16
        if isinstance(type, ir.Struct):
            key = (type, atomics, min(align, _greatest_alignment(type)))
            if key not in self._known:
                self._known[key] = self._struct(type, atomics, align)
            return self._known[key]
        inner = _inside(atomics, ANY)
        if isinstance(type, ir.Array):
            part = self._within(type.element, inner, member, align | type.stride, type.stride)
            return self._repeated(type, part, type.count, type.stride)
        if isinstance(type, ir.Matrix):
            return self._matrix(type, member, align)
        if isinstance(type, ir.Vector) and (atomics or type.align > align):
            part = self._shape(type.element, inner, None, align)
            return self._repeated(type, part, type.count, type.element.size)
        if type.align > align:
            raise LayoutError(f"a {type.name} at such an offset")
        return Shape(type, ir.atomic(type) if atomics and isinstance(type, ir.Scalar) else type)

    def _matrix(self, type: ir.Matrix, member: ir.Member | None, align: int) -> Shape:
        if member is None or not self._exact:
            return Shape(type, type)
        stored = ir.matrix(type.element, type.rows, type.columns) if member.row_major else type
        stride = member.matrix_stride or stored.stride
        part = self._within(stored.column, frozenset(), None, align | stride, stride)
        if stride == stored.stride and part.memory is stored.column:
            shape = Shape(type, stored)
            shape.parts = [part]
        else:
            shape = self._repeated(type, part, stored.columns, stride)
        shape.transposed = member.row_major
        return shape

    def _repeated(self, type: ir.Type, part: Shape, count: int, stride: int) -> Shape:
        element = part.memory
        if not self._arrays:
            if not 0 < count <= _MAX_ELEMENTS:
                raise LayoutError(f"a {type.name} in immediate data")
            members = [ir.Member(f"e{n}", element, offset=n * stride) for n in range(count)]
            spread = Shape(type, ir.Struct("Elements", members))
            spread.parts = [part]
            return spread
        wrapped = self._exact and stride != ir.round_up(element.size, element.align)
        if wrapped:
            element = self._wrapper(element, stride)
        length = type.length if isinstance(type, ir.Array) else None
        memory = ir.array(element, count) if length is None else ir.override_array(element, length)
        shape = Shape(type, memory)
        shape.parts, shape.wrapped = [part], wrapped
        return shape

    def _wrapper(self, element: ir.Type, stride: int) -> ir.Struct:
        if (element, stride) not in self._wrappers:
            member = ir.Member("value", element, size=stride)
            self._wrappers[element, stride] = ir.Struct(f"Stride{stride}", [member])
        return self._wrappers[element, stride]

    def _struct(self, type: ir.Struct, atomics: Paths, align: int) -> Shape:
        members = type.members
        order = sorted([(m.offset, index) for index, m in enumerate(members) if not is_empty(m)])
        parts = [Shape(member.type, member.type) for member in members]
        slots = [-1] * len(members)
        made: list[ir.Member] = []
        if self._exact and order and order[0][0]:
            gap = order[0][0]
            made.append(ir.Member("padding", ir.F16 if gap < 4 else ir.U32, size=gap))
        for number, (offset, index) in enumerate(order):
            member = members[index]
            room = order[number + 1][0] - offset if number + 1 < len(order) else _UNLIMITED
            inner = _inside(atomics, index)
            parts[index] = self._within(member.type, inner, member, align | offset, room)
            slots[index] = len(made)
            at = offset if self._exact else -1
            made.append(ir.Member(member.name, parts[index].memory, offset=at, pos=member.pos))
        same = is_natural(type) and type.align <= align
        if not made or (same and all(part.is_plain() for part in parts)):
            return Shape(type, type)
        shape = Shape(type, ir.Struct(type.name, made, type.pos))
        shape.parts, shape.slots = parts, slots
        return shape


def _is_uniform(type: ir.Type, offset: int, room: int) -> bool:
    if not isinstance(type, (ir.Array, ir.Struct)):
        return True
    if offset % 16 or room < ir.round_up(type.size, 16):
        return False
    if isinstance(type, ir.Array):
        return type.stride % 16 == 0 and _is_uniform(type.element, 0, type.stride)
    ends = [*[each.offset for each in type.members[1:]], _UNLIMITED]
    return all(
        _is_uniform(each.type, each.offset, ends[index] - each.offset)
        for index, each in enumerate(type.members)
    )


def _inside(atomics: Paths, step: int) -> Paths:
    return frozenset([path[1:] for path in atomics if path and path[0] == step])


def is_empty(member: ir.Member) -> bool:
    type = ir.innermost(member.type)
    return "filler" in member.decorations or (isinstance(type, ir.Struct) and type.size == 0)


def _greatest_alignment(type: ir.Struct) -> int:
    """Any allowed alignment from this one up gives the same shape."""
    plain = all(isinstance(member.type, (ir.Scalar, ir.Vector)) for member in type.members)
    return max([member.type.align for member in type.members]) if plain else 16

"""Where GLSL's layout rules put things, and the types that make them agree with the source."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import View

_MAX_SINGLE_PADS: Final = 8


@final
class Mismatch(Exception):
    """No GLSL type has the source's layout under this rule."""


@final
class Rule:
    """One of "std140", "std430" and "scalar".

    A type's twin is a type that this rule lays out as the source lays out the original. It is the
    type itself where they agree, or else one with members added as padding. `indices` says where
    each of the original's members went in a struct's twin.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self.indices: dict[ir.Struct, list[int]] = {}
        self._twins: dict[tuple[ir.Struct, int, bool], ir.Struct] = {}
        self._measures: dict[tuple[ir.Struct, bool], tuple[int, int]] = {}

    def measure(self, type: ir.Type, row_major: bool) -> tuple[int, int]:
        """The size and the alignment of a twin."""
        if isinstance(type, ir.Matrix):
            count, width = (type.rows, type.columns) if row_major else (type.columns, type.rows)
            stride, align = self._stride(ir.vector(type.element, width), False)
            return stride * count, align
        if isinstance(type, ir.Array):
            stride, align = self._stride(type.element, row_major)
            return stride * type.count, align
        if not isinstance(type, ir.Struct):
            return type.size, ir.scalar_of(type).size if self.name == "scalar" else type.align
        if (type, row_major) not in self._measures:
            end, align = 0, 16 if self.name == "std140" else 1
            for member in type.members:
                size, own = self.measure(member.type, row_major)
                end, align = max(end, member.offset + size), max(align, own)
            size = end if self.name == "scalar" else ir.round_up(end, align)
            self._measures[type, row_major] = (size, align)
        return self._measures[type, row_major]

    def _stride(self, element: ir.Type, row_major: bool) -> tuple[int, int]:
        size, align = self.measure(element, row_major)
        align = max(align, 16) if self.name == "std140" else align
        return ir.round_up(size, align), align

    def block(self, store: ir.Type, offsets: bool) -> ir.Type:
        """The twin of a whole buffer. With `offsets`, its own members need no padding."""
        if isinstance(store, ir.Struct):
            return self._struct(store, 0, False, True, offsets)
        return self._twin(store, ir.Member("", store), False, 0)

    def _twin(self, type: ir.Type, member: ir.Member, row_major: bool, size: int) -> ir.Type:
        """`member` is the nearest one around `type`. An array's element must fill `size`."""
        if isinstance(type, ir.Struct):
            key = (type, size, row_major)
            if key not in self._twins:
                self._twins[key] = self._struct(type, size, row_major, False, False)
            return self._twins[key]
        if isinstance(type, ir.Matrix):
            line = ir.vector(type.element, type.columns if row_major else type.rows)
            stride = member.matrix_stride or type.stride
            if member.row_major != row_major or stride != self._stride(line, False)[0]:
                raise Mismatch
        elif isinstance(type, ir.Array):
            element = self._twin(type.element, member, row_major, 0)
            if self._stride(element, row_major)[0] < type.stride:
                element = self._twin(type.element, member, row_major, type.stride)
            if self._stride(element, row_major)[0] != type.stride:
                raise Mismatch
            if element is type.element:
                return type
            if type.length is not None:
                return ir.override_array(element, type.length, type.stride)
            return ir.array(element, type.count, type.stride)
        return type

    def _struct(
        self, struct: ir.Struct, size: int, row_major: bool, is_block: bool, offsets: bool
    ) -> ir.Struct:
        old = struct.members
        members: list[ir.Member] = []
        indices = [0] * len(old)
        end, changed = 0, False
        for _, index in sorted([(member.offset, index) for index, member in enumerate(old)]):
            member = old[index]
            # Only a block's own member can state its matrices' order.
            by_rows = is_row_major(member) if is_block else row_major
            type = self._twin(member.type, member, by_rows, 0)
            own_size, align = self.measure(type, by_rows)
            if member.offset % align or member.offset < end:
                raise Mismatch
            if member.offset > ir.round_up(end, align) and not offsets:
                self._pad(members, struct, end, member.offset)
            changed = changed or type is not member.type or len(members) != index
            indices[index] = len(members)
            members.append(member.remade(type))
            end = member.offset + own_size
        if size > end:
            self._pad(members, struct, end, size)
        if not changed and len(members) == len(old):
            return struct
        twin = ir.Struct(
            struct.name if is_block else f"{struct.name}_{self.name}", members, struct.pos
        )
        self.indices[twin] = indices
        return twin

    def _pad(self, members: list[ir.Member], struct: ir.Struct, start: int, end: int) -> None:
        small = ir.F16 if struct.traits & ir.traits.F16 else ir.U16
        widest = 4 if self.name == "std140" else min(4, struct.align)
        while start < end:
            gap = end - start
            type: ir.Type = ir.U32
            if start % 2 or gap < 2 or widest < 2:
                type = ir.U8
            elif start % 4 or gap < 4 or widest < 4:
                type = small
            if gap > type.size * _MAX_SINGLE_PADS:
                if self.name != "std140" and type.size == widest:
                    type = ir.array(type, gap // type.size)
                elif self.name == "std140" and start % 16 == 0:
                    type = ir.array(ir.vector(ir.U32, 4), gap // 16)
            members.append(ir.Member(f"pad{start}", type, None, start))
            start += type.size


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

    def place(self) -> ir.Expr:
        return self.at


def is_row_major(member: ir.Member) -> bool:
    """Whether a member is, or holds, a row-major matrix."""
    type = ir.innermost(member.type)
    if isinstance(type, ir.Struct):
        return any(is_row_major(each) for each in type.members)
    return member.row_major

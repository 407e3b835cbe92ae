"""The sizes of types once overrides have values. In the IR, an array that one sizes is empty."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise

from shaderbuild import ir


class Sizes:
    def __init__(self, module: ir.Module, overrides: Mapping[ir.Override, ir.Value]) -> None:
        self._module, self._overrides = module, overrides
        self._growths: dict[ir.Struct, int] = {}
        self._checked: set[ir.Struct] = set()

    def count(self, array: ir.Array) -> int | None:
        """None for a runtime-sized array, and where an override has no valid value."""
        count = array.count if array.length is None else self._overrides.get(array.length)
        return count if isinstance(count, int) and count > 0 else None

    def growth(self, type: ir.Type) -> int:
        """The bytes that a type's own `size` leaves out."""
        if isinstance(type, ir.Array) and type.length is not None:
            return (self.count(type) or 0) * type.stride
        if not isinstance(type, ir.Struct) or not self._module.rules.explicit_layout:
            return 0
        if type not in self._growths:
            end = max(each.offset + self.of_member(each) for each in type.members)
            self._growths[type] = ir.round_up(end, type.align) - type.size
        return self._growths[type]

    def of_member(self, member: ir.Member) -> int:
        return member.size + self.growth(member.type)

    def fixed(self, type: ir.Type) -> int:
        """The bytes ahead of a runtime-sized last member, which need not fill the alignment."""
        if isinstance(type, ir.Struct):
            last = type.members[-1]
            if isinstance(last.type, ir.Array) and last.type.runtime_sized:
                return last.offset
        return type.size + self.growth(type)

    def refuse_overlaps(self, type: ir.Type, buffer: ir.Variable) -> None:
        """A buffer's offsets and strides stay, however long an override makes an array."""
        if isinstance(type, ir.Array):
            element = type.element
            self.refuse_overlaps(element, buffer)
            if self.growth(element) and self._reach(element) > type.stride:
                raise self._overlap(element.name, self._reach(element), type.stride, buffer)
        elif (
            isinstance(type, ir.Struct)
            and self._module.rules.explicit_layout
            and type not in self._checked
        ):
            self._checked.add(type)
            for member in type.members:
                self.refuse_overlaps(member.type, buffer)
            for member, following in pairwise(sorted(type.members, key=lambda each: each.offset)):
                room = following.offset - member.offset
                if self.growth(member.type) and self._reach(member.type) > room:
                    raise self._overlap(member.name, self._reach(member.type), room, buffer)

    def _reach(self, type: ir.Type) -> int:
        """A size without the padding at its end, in which HLSL and scalar layouts put members."""
        if isinstance(type, ir.Struct):
            last = max(type.members, key=lambda each: each.offset)
            return last.offset + (self._reach(last.type) if self.growth(last.type) else last.size)
        if isinstance(type, ir.Array):
            last_start = ((self.count(type) or 1) - 1) * type.stride
            return last_start + min(self._reach(type.element), type.stride)
        return type.size

    def _overlap(self, name: str, size: int, room: int, buffer: ir.Variable) -> Exception:
        message = (
            f"with the values of its overrides, '{name}' in '{buffer.name}' takes {size} bytes, "
            f"but the buffer's layout leaves it {room}"
        )
        return self._module.error(message, buffer.pos)

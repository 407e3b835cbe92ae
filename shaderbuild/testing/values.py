"""Values as a test file writes them, to and from a buffer's bytes.

Every offset, stride and size comes from the reflection. A value is a number, a list of an array's
elements, a vector's components or a matrix's columns, or a table by member, index or component.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from shaderbuild.errors import UsageError, suggest
from shaderbuild.tables import show_value

Type = Mapping[str, Any]

BUFFER_LIMIT = 1 << 30
_COMPONENTS = "xyzw"
SCALARS = {
    name: struct.Struct(f"<{code}")
    for name, code in zip(
        ("i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64"),
        "bBhHiIqQefd",
        strict=True,
    )
}


class BadValue(UsageError):
    """A value does not fit its type. The message starts with the value's key."""


@dataclass(frozen=True)
class Packed:
    """A buffer's bytes, and the offsets of the scalars that the value gave. The rest are zero."""

    data: bytes
    given: frozenset[int]


class Layout:
    """The type of one buffer. `length` counts the elements of its runtime-sized array."""

    def __init__(self, type: Type, structs: Mapping[str, Any], length: int = 1) -> None:
        self.type = type
        self.length = length
        self._structs = structs

    @property
    def runtime_array(self) -> Mapping[str, Any] | None:
        """The runtime-sized array as a member, which has no name if it is the whole buffer."""
        last: Mapping[str, Any] = {"name": "", "offset": 0, "type": self.type}
        if self.type["kind"] == "struct":
            last = self.members(self.type)[-1]
        return last if last["type"]["kind"] == "array" and last["type"]["count"] is None else None

    @property
    def size(self) -> int:
        """The buffer's size, which a device wants in whole words."""
        array = self.runtime_array
        size: int = self.type["size"]
        if array:
            size = array["offset"] + self.length * array["type"]["stride"]
        return size + -size % 4

    def with_length(self, length: int) -> Layout:
        return Layout(self.type, self._structs, length)

    def fitted(self, size: int) -> Layout:
        """The layout of a buffer of `size` bytes."""
        array = self.runtime_array
        if array is None:
            return self
        return self.with_length((size - array["offset"]) // array["type"]["stride"])

    def length_in(self, value: object) -> int:
        """How many elements of the runtime-sized array a value reaches."""
        array = self.runtime_array
        if array and array["name"]:
            value = value.get(array["name"]) if isinstance(value, dict) else None
        if isinstance(value, dict):
            return max((index + 1 for key in value if (index := _index(key)) >= 0), default=0)
        return len(value) if isinstance(value, list | tuple) else 0

    def parts(self, type: Type) -> Iterator[tuple[str, int, Type]]:
        """Each member, element, column or component: its step in a path, offset and type."""
        if type["kind"] == "struct":
            for member in self.members(type):
                yield f".{member['name']}", member["offset"], member["type"]
            return
        count, stride, part = self.sequence(type)
        for index in range(count):
            yield _step(type, index), index * stride, part

    def scalars(self, type: Type, offset: int = 0) -> Iterator[tuple[int, str]]:
        """Each scalar's offset and type, in memory's order."""
        if is_scalar(type):
            yield offset, type["scalar"]
        else:
            for _, at, part in self.parts(type):
                yield from self.scalars(part, offset + at)

    @property
    def scalar_count(self) -> int:
        def count(type: Type) -> int:
            if is_scalar(type):
                return 1
            if type["kind"] == "struct":
                return sum(count(member["type"]) for member in self.members(type))
            length, _, part = self.sequence(type)
            return length * count(part)

        return count(self.type)

    def zeros(self, key: str) -> bytes:
        if self.size > BUFFER_LIMIT:
            raise BadValue(f"{key}: the buffer would have {self.size:,} bytes; the limit is 1 GiB")
        return bytes(self.size)

    def pack(self, value: object, key: str) -> Packed:
        """Raises BadValue, which names the place in the value, starting from `key`."""
        data, given = bytearray(self.zeros(key)), set[int]()
        self._pack(self.type, value, key, 0, data, given)
        return Packed(bytes(data), frozenset(given))

    def pack_flat(self, numbers: Sequence[object], key: str) -> Packed:
        """Pack all of a value's scalars, given in memory's order."""
        if len(numbers) != self.scalar_count:
            raise _mismatch(key, self.type, f"{self.scalar_count} numbers", numbers)
        data, scalars = bytearray(self.size), list(self.scalars(self.type))
        for index, ((offset, scalar), number) in enumerate(zip(scalars, numbers, strict=True)):
            type = {"name": scalar, "scalar": scalar}
            _pack_scalar(type, number, f"{key}, number {index}", offset, data)
        return Packed(bytes(data), frozenset(offset for offset, _ in scalars))

    def unpack(self, data: bytes) -> Any:
        """The whole value, with structs as dicts and all else as lists."""

        def read(type: Type, offset: int) -> Any:
            if is_scalar(type):
                return SCALARS[type["scalar"]].unpack_from(data, offset)[0]
            values = {step[1:]: read(part, offset + at) for step, at, part in self.parts(type)}
            return values if type["kind"] == "struct" else list(values.values())

        return read(self.type, 0)

    def _pack(
        self, type: Type, value: object, key: str, offset: int, data: bytearray, given: set[int]
    ) -> None:
        if is_scalar(type):
            _pack_scalar(type, value, key, offset, data)
            given.add(offset)
        elif type["kind"] == "struct":
            if not isinstance(value, dict):
                raise _mismatch(key, type, "a table of its members", value)
            members = {member["name"]: member for member in self.members(type)}
            for name, inner in value.items():
                if name not in members:
                    hint = suggest(name, members)
                    raise BadValue(f"{key}: {type['name']} has no member '{name}'{hint}")
                at = offset + members[name]["offset"]
                self._pack(members[name]["type"], inner, f"{key}.{name}", at, data, given)
        else:
            count, stride, part = self.sequence(type)
            for index, inner in _items(type, count, value, key):
                at = offset + index * stride
                self._pack(part, inner, key + _step(type, index), at, data, given)

    def members(self, type: Type) -> list[Mapping[str, Any]]:
        members: list[Mapping[str, Any]] = self._structs[type["name"]]["members"]
        return [
            {**each, "type": _laid_out(each["type"], each)} if "matrix_stride" in each else each
            for each in members
        ]

    def sequence(self, type: Type) -> tuple[int, int, Type]:
        """The count, stride and type of an array's, a matrix's or a vector's parts."""
        if type["kind"] == "array":
            return type["count"] or self.length, type["stride"], type["element"]
        scalar = type["scalar"]
        size = SCALARS[scalar].size
        if type["kind"] == "vector":
            part = {"kind": "scalar", "name": scalar, "scalar": scalar, "size": size}
            return type["count"], type.get("step", size), part
        rows = type["rows"]
        column = {"kind": "vector", "name": f"vec{rows}<{scalar}>", "scalar": scalar, "count": rows}
        return (
            type["columns"],
            type["stride"],
            column | {"size": rows * size, "step": type.get("step", size)},
        )


def _laid_out(type: Type, member: Mapping[str, Any]) -> Type:
    """A member says how its matrices lie. `step` is the distance between a column's numbers."""
    if type["kind"] == "array":
        return {**type, "element": _laid_out(type["element"], member)}
    if type["kind"] != "matrix":
        return type
    apart, size = member["matrix_stride"], SCALARS[type["scalar"]].size
    stride, step = (size, apart) if member["row_major"] else (apart, size)
    return {**type, "stride": stride, "step": step}


def is_scalar(type: Type) -> bool:
    return type["kind"] in ("scalar", "atomic")


def _step(type: Type, index: int) -> str:
    return f".{_COMPONENTS[index]}" if type["kind"] == "vector" else f"[{index}]"


def _index(key: object) -> int:
    text = str(key)
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else -1


def _items(type: Type, count: int, value: object, key: str) -> Iterator[tuple[int, object]]:
    """The parts that a value gives. Only an array's list may stop short."""
    kind = type["kind"]
    noun = {"array": "elements", "vector": "components", "matrix": "columns"}[kind]
    if isinstance(value, dict):
        components = list(_COMPONENTS[:count]) if kind == "vector" else []
        for name, inner in value.items():
            index = components.index(name) if name in components else _index(name)
            if not 0 <= index < count:
                known = ", ".join(components) or f"0 to {count - 1}"
                raise BadValue(f"{key}: {type['name']} has the {noun} {known}, and no '{name}'")
            yield index, inner
        return
    if not isinstance(value, list | tuple):
        raise _mismatch(key, type, f"a list of its {noun}", value)
    if kind == "matrix" and len(value) == count * (rows := type["rows"]):
        value = [value[start : start + rows] for start in range(0, len(value), rows)]
    if len(value) > count or (len(value) < count and kind != "array"):
        wanted = f"{'at most ' if kind == 'array' else ''}{count} {noun}"
        raise _mismatch(key, type, wanted, value)
    yield from enumerate(value)


def _pack_scalar(type: Type, value: object, key: str, offset: int, data: bytearray) -> None:
    scalar = type["scalar"]
    codec, floating = SCALARS[scalar], scalar.startswith("f")
    if isinstance(value, bool) or not isinstance(value, (int, float) if floating else int):
        raise _mismatch(key, type, "a number" if floating else "an integer", value)
    try:
        codec.pack_into(data, offset, value)
    except (struct.error, OverflowError):
        span = 1 << 8 * codec.size
        low = -span // 2 if scalar.startswith("i") else 0
        wanted = "a number in its range" if floating else f"from {low} to {low + span - 1}"
        raise _mismatch(key, type, wanted, value) from None


def _mismatch(key: str, type: Type, wanted: str, value: object) -> BadValue:
    return BadValue(f"{key}: expected {type['name']} ({wanted}), but got {show_value(value)}")

"""A reflection's structs as a host language holds them: scalars, arrays and explicit padding."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from shaderbuild import ir

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Field:
    """`element` is a scalar's name or a Record. `counts` are array lengths, outermost first."""

    name: str
    offset: int
    element: str | Record
    counts: tuple[int, ...] = ()
    is_padding: bool = False


@dataclass(frozen=True)
class Tail:
    """A runtime-sized array, which follows the fields of its record."""

    name: str
    offset: int
    stride: int


@dataclass(frozen=True)
class Record:
    """The fields leave no gap, and `size` is where the last one ends."""

    name: str
    size: int
    fields: tuple[Field, ...]
    tail: Tail | None = None


def records_of(reflection: Json) -> list[Record]:
    """Those in its buffers and immediate data, each after those that it holds."""
    reader = _Reader(reflection["structs"])
    for resource in filter(None, [*reflection["bindings"], reflection["immediates"]]):
        if resource["type"]["kind"] in ("struct", "array"):
            reader.shape(resource["type"], {})
    return list(reader.found)


@dataclass
class _Reader:
    structs: Json
    found: dict[Record, None] = field(default_factory=dict)
    known: dict[str, Record] = field(default_factory=dict)

    def shape(self, type: Json, member: Json) -> tuple[str | Record, tuple[int, ...]]:
        """`member` is the one that holds the type, since it may lay matrices out its own way."""
        kind = type["kind"]
        if kind == "struct":
            if type["name"] not in self.known:
                self.known[type["name"]] = self.struct(type["name"])
            return self.known[type["name"]], ()
        if kind == "array":
            element, counts = self.strided(*self.shape(type["element"], member), type["stride"])
            return element, (type["count"] or 0, *counts)
        if kind == "matrix":
            layout = {**type, **member}
            stride = member.get("matrix_stride") or type["stride"]
            vectors = type["rows"] if layout.get("row_major") else type["columns"]
            return type["scalar"], (vectors, stride // size_of(type["scalar"], ()))
        if "scalar" not in type:
            return "u8", (type["size"],)
        return type["scalar"], (type["count"],) if kind == "vector" else ()

    def strided(
        self, element: str | Record, counts: tuple[int, ...], stride: int
    ) -> tuple[str | Record, tuple[int, ...]]:
        """An array's element, grown to its stride: a vec3 gets a fourth component."""
        if stride <= size_of(element, counts):
            return element, counts
        if isinstance(element, str) and len(counts) <= 1 and stride % size_of(element, ()) == 0:
            return element, (stride // size_of(element, ()),)
        name = element if isinstance(element, str) else element.name
        return self.record(
            f"{name}_stride{stride}", [Field("value", 0, element, counts)], stride
        ), ()

    def struct(self, name: str) -> Record:
        described = self.structs[name]
        fields, tail = [], None
        for member in sorted(described["members"], key=lambda member: member["offset"]):
            element, counts = self.shape(member["type"], member)
            if counts[:1] == (0,):
                tail = Tail(member["name"], member["offset"], member["type"]["stride"])
            elif size_of(element, counts):
                fields.append(Field(member["name"], member["offset"], element, counts))
        return self.record(name, fields, described["size"], tail)

    def record(self, name: str, given: list[Field], size: int, tail: Tail | None = None) -> Record:
        fields, end = [], 0
        # A host struct's size is a multiple of its alignment, even where a tail starts sooner.
        size = ir.round_up(size, max((_align_of(each.element) for each in given), default=1))
        for each in [*given, None]:
            start = size if each is None else each.offset
            if start > end:
                fields.append(Field(f"pad{end}", end, "u8", (start - end,), is_padding=True))
            if each is not None:
                fields.append(each)
                end = start + size_of(each.element, each.counts)
        record = Record(name, size, tuple(fields), tail)
        self.found[record] = None
        return record


def size_of(element: str | Record, counts: tuple[int, ...]) -> int:
    size = ir.SCALARS[element].size if isinstance(element, str) else element.size
    for count in counts:
        size *= count
    return size


def _align_of(element: str | Record) -> int:
    if isinstance(element, str):
        return size_of(element, ())
    return max((_align_of(each.element) for each in element.fields), default=1)

"""Compare buffers field by field. Padding is never looked at."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from shaderbuild.testing.results import EXPECTED, Difference, Mismatch
from shaderbuild.testing.scenario import KEPT_DIFFERENCES, Output
from shaderbuild.testing.tolerance import DEFAULT_TOLERANCES, Tolerance
from shaderbuild.testing.values import SCALARS, Layout, Packed, Type, is_scalar

_SEARCH_REACH = 256
"""How far from its place in sorted order an element of an unordered array may find its match."""


@dataclass(eq=False)
class BufferOutput(Output):
    """`unordered` is an array to compare in any order, as a member with `offset` and `type`."""

    name: str
    layout: Layout
    expected: Packed | None = None
    tolerance: Tolerance | None = None
    unordered: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        given = len(self.expected.given) if self.expected else 0
        self.has_expected = given > 0
        self.complete = self.has_expected and given == self.layout.scalar_count

    def against_expected(self, actual: bytes) -> Mismatch | None:
        if self.expected is None:
            return None
        return self._compare(self.expected.data, actual, EXPECTED, self.expected.given.__contains__)

    def against_run(self, expected: bytes, actual: bytes, label: str) -> Mismatch | None:
        return self._compare(expected, actual, label, lambda offset: True)

    def beyond_expected(self, expected: bytes, actual: bytes, label: str) -> Mismatch | None:
        if self.expected is None or self.unordered:
            return self.against_run(expected, actual, label)
        given = self.expected.given
        return self._compare(expected, actual, label, lambda offset: offset not in given)

    def _compare(
        self, expected: bytes, actual: bytes, against: str, wanted: Callable[[int], bool]
    ) -> Mismatch | None:
        if expected == actual:
            return None
        walk = _Walk(self.layout, expected, actual, self.tolerance, wanted)
        if self.unordered:
            walk.align(self.unordered["offset"], self.unordered["type"])
        found = walk.differences(self.layout.type, 0, self.name)
        first = tuple(islice(found, KEPT_DIFFERENCES))
        count = len(first) + sum(1 for _ in found)
        return Mismatch(self.name, against, count, first) if first else None


@dataclass
class _Walk:
    """`wanted` picks scalars by their offset in `expected`."""

    layout: Layout
    expected: bytes
    actual: bytes
    tolerance: Tolerance | None
    wanted: Callable[[int], bool]

    def differences(
        self, type: Type, offset: int, field: str, shift: int = 0
    ) -> Iterator[Difference]:
        """`shift` is how much further on the actual value lies."""
        expected, actual = self.expected, self.actual
        if not is_scalar(type):
            for step, at, part in self.layout.parts(type):
                start, open_ended = offset + at, part.get("count", 0) is None
                end = len(actual) if open_ended else start + part["size"]
                if expected[start:end] != actual[start + shift : end + shift]:
                    yield from self.differences(part, start, field + step, shift)
        elif self.wanted(offset):
            scalar = type["scalar"]
            (one,) = SCALARS[scalar].unpack_from(expected, offset)
            (other,) = SCALARS[scalar].unpack_from(actual, offset + shift)
            if scalar in DEFAULT_TOLERANCES:
                agree = (self.tolerance or DEFAULT_TOLERANCES[scalar]).accepts(one, other, scalar)
            else:
                agree = one == other
            if not agree:
                yield Difference(field, scalar, one, other)

    def align(self, offset: int, array: Type) -> None:
        """Move each actual element of an array to where an expected one agrees with it."""
        element, size = array["element"], array["element"]["size"]
        scalars = list(self.layout.scalars(element))
        places = [
            offset + at
            for _, at, _ in self.layout.parts(array)
            if any(self.wanted(offset + at + inner) for inner, _ in scalars)
        ]

        def values(data: bytes, place: int) -> list[Any]:
            return [SCALARS[scalar].unpack_from(data, place + at)[0] for at, scalar in scalars]

        spare: defaultdict[bytes, list[int]] = defaultdict(list)
        for place in places:
            spare[self.actual[place : place + size]].append(place)
        sources: dict[int, int] = {}
        for place in places:
            if equal := spare[self.expected[place : place + size]]:
                sources[place] = equal.pop()
        left = [place for group in spare.values() for place in group]
        left.sort(key=lambda place: values(self.actual, place))
        lacking = [place for place in places if place not in sources]
        lacking.sort(key=lambda place: values(self.expected, place))
        unmatched: list[int] = []
        for place in lacking:
            start = max(0, len(unmatched) - _SEARCH_REACH // 2)
            for index, source in enumerate(left[start : start + _SEARCH_REACH], start):
                if next(self.differences(element, place, "", source - place), None) is None:
                    sources[place] = left.pop(index)
                    break
            else:
                unmatched.append(place)
        sources.update(zip(unmatched, left, strict=True))
        moved = bytearray(self.actual)
        for place, source in sources.items():
            moved[place : place + size] = self.actual[source : source + size]
        self.actual = bytes(moved)

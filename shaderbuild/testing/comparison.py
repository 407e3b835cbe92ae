"""Compare two buffers field by field. Padding is never looked at."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from shaderbuild.testing.results import Difference, Mismatch
from shaderbuild.testing.values import SCALARS, Layout, Type, is_scalar

_KEPT = 8
_DEFAULTS = {"f16": (1e-3, 4e-3), "f32": (1e-5, 1e-4), "f64": (1e-12, 1e-11)}
"""Absolute and relative tolerance."""


@dataclass(frozen=True)
class Tolerance:
    """Floats agree when `|actual - expected| <= absolute + relative * |expected|`.

    Any NaN agrees with any NaN and nothing else, an infinity only with itself, and 0 with -0.
    """

    absolute: float = 0.0
    relative: float = 0.0

    def accepts(self, expected: float, actual: float) -> bool:
        if math.isfinite(expected) and math.isfinite(actual):
            return abs(actual - expected) <= self.absolute + self.relative * abs(expected)
        return expected == actual or (math.isnan(expected) and math.isnan(actual))


def default_tolerance(scalar: str) -> Tolerance:
    return Tolerance(*_DEFAULTS[scalar])


def compare(
    name: str,
    layout: Layout,
    expected: bytes,
    actual: bytes,
    *,
    against: str,
    tolerance: Tolerance | None = None,
    wanted: Callable[[int], bool] = lambda offset: True,
) -> Mismatch | None:
    """How the scalars at the `wanted` offsets differ, if any does. Integers must be equal."""

    def differences(type: Type, offset: int, field: str) -> Iterator[Difference]:
        if not is_scalar(type):
            for step, at, part in layout.parts(type):
                start, open_ended = offset + at, part.get("count", 0) is None
                end = len(actual) if open_ended else start + part["size"]
                if expected[start:end] != actual[start:end]:
                    yield from differences(part, start, field + step)
        elif wanted(offset):
            scalar = type["scalar"]
            (one,), (other,) = (SCALARS[scalar].unpack_from(d, offset) for d in (expected, actual))
            if scalar in _DEFAULTS:
                agree = (tolerance or default_tolerance(scalar)).accepts(one, other)
            else:
                agree = one == other
            if not agree:
                yield Difference(field, scalar, one, other)

    if expected == actual:
        return None
    found = differences(layout.type, 0, name)
    first = tuple(islice(found, _KEPT))
    return Mismatch(name, against, len(first) + sum(1 for _ in found), first) if first else None

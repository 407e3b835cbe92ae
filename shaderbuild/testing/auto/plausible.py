"""Seeded numbers that a shader might really be given.

Nothing says what a shader needs, so there are several styles of input. Names are the only hint of
what an integer means.
"""

from __future__ import annotations

import re
import zlib
from dataclasses import dataclass

import numpy as np

from shaderbuild.testing.auto.fields import Numbers, fields_of
from shaderbuild.testing.values import Layout, Type


@dataclass(frozen=True)
class Style:
    """Floats lie from `low` to `high`, a count is one of `counts`, and indices are below those."""

    low: float
    counts: tuple[int, ...]
    high: float = 1
    points: bool = False


STYLES = (
    Style(0.05, (4, 8)),
    Style(-1, (4,)),
    Style(0.05, (16,)),
    Style(-1, (1,)),
    Style(2, (2,), high=16),
    Style(0.05, (0, 1, 4, 8)),
    Style(0.05, (4,), points=True),
    Style(0.5, (8,), points=True),
)
"""In the order in which they are tried. With `points`, a vertex shader draws those."""

_PLACES = {"offset", "start", "first", "base", "begin", "index", "idx", "id", "pos", "min"}
_FLAGS = {"is", "has", "use", "enable", "enabled", "flag", "flags", "mode", "kind", "type"}
_BITS = {"packed", "quantized", "weight", "weights", "color", "colour", "bits", "seed", "hash"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NUDGES = {"f16": 2**-10, "f32": 2**-18, "f64": 2**-46}


class Chooser:
    """The same seed, style and names give the same numbers, whatever else was asked for.

    With a `nudge` of 1 or -1, each float is moved a little, about as far as rounding could.
    """

    def __init__(self, seed: int, style: Style, nudge: int = 0) -> None:
        self.style, self._seed, self._nudge = style, seed, nudge

    def seed_for(self, key: str) -> int:
        return zlib.crc32(f"{self._seed} {STYLES.index(self.style)} {key}".encode())

    def buffer(self, name: str, layout: Layout) -> bytes:
        data = bytearray(layout.zeros(name))
        for number, field in enumerate(fields_of(layout, name)):
            key, shape = f"{name} {number}", field.offsets.shape
            many = field.offsets.size > 4
            field.write(data, self._numbers(key, field.name, field.type, shape, many))
        return bytes(data)

    def values(self, name: str, type: Type, count: int) -> Numbers:
        """So many scalars or vectors, for vertices."""
        return self._numbers(name, name, type, (count, type.get("count", 1)), many=True)

    def override(self, name: str, scalar: str) -> bool | int | float:
        """An integer may be a length or a workgroup's size, and so is neither 0 nor large."""
        number = 2 << self.seed_for(name) % 2
        return number == 2 if scalar == "bool" else number

    def _numbers(
        self, key: str, name: str, type: Type, shape: tuple[int, ...], many: bool
    ) -> Numbers:
        """An integer of which there are `many` is taken for an index, and one alone for a count."""
        # Unlike the newer generators, this one promises the same numbers in every release.
        random = np.random.RandomState(self.seed_for(key))
        scalar, counts = type["scalar"], self.style.counts
        if scalar in _NUDGES:
            floats = random.uniform(self.style.low, self.style.high, shape)
            if type["kind"] == "matrix":
                floats = floats / (8 * self.style.high) + np.eye(type["columns"], type["rows"])
            signs = random.choice([-1, 1], shape) * self._nudge
            nudged: Numbers = floats.round(3) * (1 + signs * _NUDGES[scalar])
            return nudged
        words = {word.lower() for word in _WORD.findall(name)}
        if type["kind"] == "atomic":
            return np.zeros(shape, np.int64)
        if scalar == "u32" and many and words & _BITS and not words & _PLACES:
            # Read as an f32 or as two f16, these bits are finite too.
            halves = random.uniform(0.25, 1, (*shape, 2)).astype("<f2")
            return halves.view("<u4")[..., 0]
        if words & _FLAGS:
            return random.randint(0, 2, shape, np.int32)
        if many or words & _PLACES:
            return random.randint(0, max(1, min(counts) if many else min(2, *counts)), shape)
        return random.choice(counts, shape)

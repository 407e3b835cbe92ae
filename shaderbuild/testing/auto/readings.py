"""What a run left in its outputs, as one row of numbers, and how far those may differ."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from shaderbuild.plugin import TEXTURE_FORMATS, Buffer, Texture
from shaderbuild.testing.auto.fields import Field, Numbers
from shaderbuild.testing.auto.generating import GeneratedTest
from shaderbuild.testing.scenario import Scenario
from shaderbuild.testing.texels import decode, is_integer, steps_of

Outputs = Mapping[str, bytes]

_RELATIVE = 1e-4
_STORED_AS_HALVES, _COMPUTED_AS_HALVES = 2e-3, 5e-3
_SMALLEST, _SMALLEST_HALF = 1e-30, 2**-23
"""Floors for the absolute tolerance, since a device may flush subnormal numbers to zero."""
_FLOAT_BITS = 1 << 23
"""A word that is less, either way from 0, is no normal float."""


@dataclass(frozen=True)
class _Part:
    """`at` is its place in the row."""

    resource: str
    content: Field | Texture
    at: slice

    @property
    def bits(self) -> int:
        """The size of its floats, or 0 for integers."""
        if isinstance(self.content, Field):
            scalar = self.content.type["scalar"]
            return int(scalar[1:]) if scalar[0] == "f" else 0
        format = TEXTURE_FORMATS[self.content.format]
        return 0 if is_integer(format) else min(format.bits)


class Readings:
    """Methods take a run's `outputs`, and give something for each scalar of those."""

    def __init__(self, generated: GeneratedTest, scenario: Scenario) -> None:
        self.parts: list[_Part] = []
        first, end = {}, 0
        for name in scenario.outputs:
            resource = scenario.resources[name]
            assert isinstance(resource, Buffer | Texture)
            first[name] = resource.data if isinstance(resource, Buffer) else resource.levels[0]
            for content in [resource] if isinstance(resource, Texture) else generated.fields[name]:
                start, end = end, end + _count(content)
                self.parts.append(_Part(name, content, slice(start, end)))
        self._first = self.values(first)

    def values(self, outputs: Outputs) -> Numbers:
        parts = (_read(each.content, outputs[each.resource]) for each in self.parts)
        return np.concatenate([np.zeros(0), *parts])

    def written(self, values: Numbers) -> Numbers:
        """Whether each is no longer what it was."""
        changed: Numbers = values != self._first
        return changed


class Allowance:
    """The tolerance of one trial, scaled to the `expected` values that the shader wrote.

    `rules` are the same for a test file's `compare`. With `halves` the shader computes in f16. With
    `float_bits`, a word that may be a float's bits is compared as that float.
    """

    def __init__(
        self, readings: Readings, expected: Numbers, *, halves: bool, float_bits: bool
    ) -> None:
        self.rules: dict[str, dict[str, float]] = {}
        self._absolute, self._relative = np.zeros_like(expected), np.zeros_like(expected)
        self._words = np.zeros(expected.shape, bool)
        sizes = np.where(readings.written(expected), np.abs(expected), 0)
        for name in dict.fromkeys(each.resource for each in readings.parts):
            parts = [each for each in readings.parts if each.resource == name]
            if floats := [each for each in parts if each.bits]:
                rule = self.rules[name] = _rule(floats, sizes, halves)
                for each in floats:
                    self._absolute[each.at] = rule["absolute"]
                    self._relative[each.at] = rule["relative"]
        for each in readings.parts if float_bits else ():
            self._words[each.at] = not each.bits

    def tolerance(self, expected: Numbers) -> Numbers:
        """It is 0 for an integer."""
        with np.errstate(invalid="ignore"):
            tolerance: Numbers = self._absolute + self._relative * abs(expected)
        return tolerance

    def gaps(self, expected: Numbers, actual: Numbers) -> Numbers:
        """How far apart the values are: 0 where they agree, and infinite from a NaN."""
        gaps = distances(expected, actual)
        gaps[np.isfinite(gaps) & (gaps <= self.tolerance(expected))] = 0
        if (words := self._words & (gaps > 0)).any():
            pair = np.stack([expected[words], actual[words]])
            one, other = pair.astype(np.int64).astype("<u4").view("<f4").astype(np.float64)
            are_floats = ((abs(pair) >= _FLOAT_BITS) | (pair == 0)).all(axis=0)
            close = are_floats & np.isclose(one, other, rtol=_RELATIVE, atol=0)
            gaps[words] = np.where(close, 0, gaps[words])
        return gaps


def distances(one: Numbers, other: Numbers) -> Numbers:
    with np.errstate(invalid="ignore"):
        apart = np.abs(other - one)
    same = (one == other) | (np.isnan(one) & np.isnan(other))
    return np.where(same, 0, np.where(np.isnan(apart), np.inf, apart))


def has_numbers(written: Numbers) -> bool:
    """Whether there are values, and most are finite."""
    return bool(2 * np.isfinite(written).sum() >= max(written.size, 1))


def is_telling(written: Numbers) -> bool:
    """Whether it has numbers, and some are neither 0 nor 1."""
    others = np.isfinite(written) & (written != 0) & (written != 1)
    return has_numbers(written) and bool(others.any())


def _rule(floats: list[_Part], sizes: Numbers, halves: bool) -> dict[str, float]:
    """The absolute tolerance is the relative one of a typical value of the smallest member."""
    content, bits = floats[0].content, min(each.bits for each in floats)
    if isinstance(content, Texture):
        if (steps := steps_of(TEXTURE_FORMATS[content.format])) is not None:
            return {"absolute": 1.5 / float(steps.min()), "relative": 0}
    relative = _COMPUTED_AS_HALVES if halves else _STORED_AS_HALVES if bits == 16 else _RELATIVE
    relative = 1 / 32 if bits < 16 else relative
    usable = (own[np.isfinite(own) & (own > 0)] for own in (sizes[each.at] for each in floats))
    scale = min((float(np.median(own)) for own in usable if own.size), default=0)
    floor = _SMALLEST_HALF if halves or bits <= 16 else _SMALLEST
    return {"absolute": float(f"{max(relative * scale, floor):.2g}"), "relative": relative}


def _count(content: Field | Texture) -> int:
    if isinstance(content, Field):
        return content.offsets.size
    return int(np.prod(content.size)) * len(TEXTURE_FORMATS[content.format].channels)


def _read(content: Field | Texture, data: bytes) -> Numbers:
    with np.errstate(invalid="ignore"):
        if isinstance(content, Texture):
            values = decode(TEXTURE_FORMATS[content.format], data, content.size)
        else:
            values = content.read(data)
        return values.astype(np.float64).ravel()

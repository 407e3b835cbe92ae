"""The numbers of a set of inputs: seeded, and such as a shader might really be given.

What an integer is for follows from how the shader uses it, and else from its name.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.random import RandomState

from shaderbuild.testing.auto.fields import Field, Numbers
from shaderbuild.testing.auto.influence import Influence
from shaderbuild.testing.auto.inputs import Draw, Inputs, Key, path_of
from shaderbuild.testing.values import Type

_PLACES = {"offset", "start", "first", "base", "begin", "index", "idx", "id", "pos", "min"}
_FLAGS = {"is", "has", "use", "enable", "enabled", "flag", "flags", "mode", "kind", "type"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_RANGES = (
    *((0, 1), (0, 1), (0, 1), (-1, 1), (-1, 1), (-1, 0), (0, 0.1), (-0.1, 0.1)),
    *((0.8, 1.2), (1, 4), (-8, 8), (4, 50)),
)
"""Those of a mixed style."""
_LARGEST = {"f16": 6e4, "f32": 1e30, "f64": 1e30}
_OUTLIER = 1000
_JITTER = 1e-5
"""As a share of a range's width."""
_FEW = 4
"""More integers than these in one member are data, and no longer counts."""


@dataclass(frozen=True)
class Drawn:
    """What an input is, and its first value. One that `is_single` has no other."""

    is_float: bool
    is_signed: bool
    is_single: bool
    value: float


class Chooser:
    """The same inputs and names give the same numbers, whatever else was asked for.

    `drawn` lists each input that was asked for.
    """

    def __init__(self, inputs: Inputs, influence: Influence) -> None:
        self.style, self.influence, self._inputs = inputs.data.style, influence, inputs
        self.drawn: dict[Key, Drawn] = {}
        # Unlike the newer generators, this one promises the same numbers in every release.
        self._random, self._jitter = RandomState(0), RandomState(inputs.jitter)

    def seed_for(self, name: str) -> int:
        return _seed(self._inputs.data, name)

    def size(self, key: Key, usual: Sequence[int], most: int) -> int:
        """One of the `usual` ones, unless another is chosen."""
        size = usual[_seed(self._inputs.counts, str(key)) // 7 % len(usual)]
        if chosen := self._inputs.chosen.get(key):
            size = int(chosen.low)
        size = max(1, min(size, most))
        self.drawn[key] = Drawn(False, False, True, size)
        return size

    def buffer(self, name: str, zeros: bytes, fields: Sequence[Field]) -> bytes:
        data = bytearray(zeros)
        for each in fields:
            many = each.offsets.size > _FEW * each.type.get("count", 1)
            numbers = self._numbers(name, path_of(each.path), each.type, each.offsets.shape, many)
            each.write(data, numbers)
        return bytes(data)

    def values(self, name: str, path: str, type: Type, shape: tuple[int, ...]) -> Numbers:
        """Scalars or vectors, for vertices or texels. The last axis of the result is a vector's."""
        return self._numbers(name, path, type, (*shape, type.get("count", 1)), many=True)

    def _stream(self, draw: Draw, name: str) -> RandomState:
        self._random.seed(_seed(draw, name))
        return self._random

    def _numbers(
        self, name: str, path: str, type: Type, shape: tuple[int, ...], many: bool
    ) -> Numbers:
        is_float, is_signed = type["scalar"].startswith("f"), type["scalar"][0] != "u"
        keys = [Key(path, each) for each in range(type.get("count", 1))]
        if is_float:
            numbers = self._floats(self._stream(self._inputs.data, name + path), type, shape)
        else:
            random = self._stream(self._inputs.data if many else self._inputs.counts, name + path)
            numbers = self._integers(random, keys, type, shape, many)
        columns = numbers.reshape(-1, len(keys))
        for key in keys:
            column = columns[:, key.component]
            if chosen := self._inputs.chosen.get(key):
                random, count = self._stream(self._inputs.data, f"{name} {key}"), len(column)
                if is_float:
                    largest = _LARGEST[type["scalar"]]
                    others = self._uniform(random, chosen.low, chosen.high, (count,))
                    others = others.clip(-largest, largest)
                elif chosen.ramp:
                    others = chosen.low + np.arange(count) % (chosen.high + 1 - chosen.low)
                else:
                    others = random.randint(int(chosen.low), int(chosen.high) + 1, count, np.int64)
                np.copyto(column, others, where=random.random_sample(count) < chosen.share)
            self.drawn[key] = Drawn(is_float, is_signed, len(column) == 1, column[0].item())
        return numbers

    def _uniform(
        self, random: RandomState, low: float, high: float, shape: tuple[int, ...]
    ) -> Numbers:
        floats: Numbers = random.uniform(low, high, shape)
        if self._inputs.jitter:
            floats += _JITTER * (high - low) * self._jitter.uniform(-1, 1, shape)
        return floats

    def _floats(self, random: RandomState, type: Type, shape: tuple[int, ...]) -> Numbers:
        style = self.style
        low, high, zeros = style.low, style.high, style.zeros
        if style.mixed:
            low, high = _RANGES[random.randint(len(_RANGES))]
            zeros = 0.2 * (random.random_sample() < 0.2)
        floats = self._uniform(random, low, high, shape)
        if type["kind"] == "matrix":
            # Near the identity, a transform leaves its vertices on the target.
            near: Numbers = floats / (4 * max(high, -low)) + np.eye(type["columns"], type["rows"])
            return near
        if style.mixed and random.random_sample() < 0.15:
            # Engines keep flags, modes and indices in floats.
            floats = random.randint(0, 4, shape).astype(float)
        if zeros:
            floats[random.random_sample(shape) < zeros] = 0
        if style.outliers:
            floats[random.random_sample(shape) < style.outliers] *= _OUTLIER
        return floats

    def _integers(
        self, random: RandomState, keys: list[Key], type: Type, shape: tuple[int, ...], many: bool
    ) -> Numbers:
        influence, counts = self.influence, self._inputs.counts.style.counts
        steers, luck = influence.steers(keys), random.random_sample()
        words = _words(keys[0].path)
        if type["kind"] == "atomic" and (steers or luck < 0.5):
            return np.zeros(shape, np.int64)
        if not steers or (many and luck < 0.6):
            if not influence.float_bits.isdisjoint(keys):
                return self._float_bits(random, shape)
            if not influence.bits.isdisjoint(keys) and (many or luck < 0.6):
                return random.randint(0, 1 << 32, shape, np.int64)
        if many and not steers and luck < 0.7:
            top = 1 << 31 if luck < 0.1 else 256 if luck < 0.4 else 12
            return random.randint(-top if type["scalar"][0] == "i" else 0, top, shape, np.int64)
        if words & _FLAGS:
            return random.randint(0, 2, shape, np.int64)
        if many:
            top = max(counts) + 1 if random.random_sample() < 0.3 else max(2, min(counts))
            return random.randint(0, top, shape, np.int64)
        if words & _PLACES:
            return random.randint(0, max(2, min(*counts, 4)), shape, np.int64)
        if not steers and luck > 0.85:
            # A limit that is only compared with may lie beyond all the invocations.
            return random.randint(1 << 10, 1 << 14, shape, np.int64)
        signs = random.choice([-1, 1], shape) if not steers and type["scalar"][0] == "i" else 1
        chosen: Numbers = random.choice(counts, shape).astype(np.int64) * signs
        return chosen

    def _float_bits(self, random: RandomState, shape: tuple[int, ...]) -> Numbers:
        """Words that are finite and of a useful size, as an f32, as two f16 or as two bf16."""
        scale = random.choice([2, 2, 0.25, 0.01])
        halves = random.uniform(0.25, 1, (*shape, 2)) * scale
        if self.style.low < 0:
            halves *= random.choice([-1, 1], halves.shape)
        words: Numbers = halves.astype("<f2").view("<u4")[..., 0].astype(np.int64)
        return words


def value_for_override(seed: int, name: str, scalar: str) -> bool | int | float:
    """An integer may be a length or a workgroup's size, and so is neither 0 nor large."""
    number = 2 << zlib.crc32(f"{seed} {name}".encode()) // 7 % 2
    return number == 2 if scalar == "bool" else number


def _seed(draw: Draw, name: str) -> int:
    return zlib.crc32(f"{draw.seed} {name}".encode())


@lru_cache(1024)
def _words(path: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(path.rpartition(".")[2]))

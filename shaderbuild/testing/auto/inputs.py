"""One set of inputs, as a recipe that is small enough to vary."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Key(NamedTuple):
    """An input: one component of a member, over all the elements of the arrays around it.

    A matrix is one input. A texture has one for each channel. Sizes have paths that no name can be.
    """

    path: str
    component: int = 0


DISPATCH = tuple(Key("<dispatch>", axis) for axis in range(3))
DRAW = (Key("<vertices>"), Key("<instances>"))


def length_key(buffer: str) -> Key:
    return Key(f"<length of {path_of(buffer)}>")


def size_key(texture: str, axis: int) -> Key:
    return Key(f"<size of {path_of(texture)}>", axis)


def stage_input(name: str) -> str:
    return f"<input> {path_of(name)}"


def path_of(name: str) -> str:
    """The elements of an array, which a test names one by one, are one input."""
    return re.sub(r"\[\d+\]", "", name) if "[" in name else name


@dataclass(frozen=True)
class Style:
    """Floats lie from `low` to `high`, a count is one of `counts`, and indices are below those.

    If it is `mixed`, each input has a range of its own instead. `zeros` is their share among
    floats, and `outliers` that of far larger ones. A fragment shader's target is covered by `cells`
    squared quads. With `points`, a vertex shader draws those.
    """

    low: float
    high: float
    counts: tuple[int, ...]
    mixed: bool = False
    zeros: float = 0
    outliers: float = 0
    cells: int = 1
    mips: bool = False
    points: bool = False


STYLES = (
    Style(0.05, 1, (4, 8), cells=4),
    Style(-1, 1, (3, 5, 7), cells=2),
    Style(0.05, 1, (16,), mips=True),
    Style(-1, 1, (2, 3, 4), cells=8),
    Style(2, 16, (2, 6), cells=2),
    Style(-1, 1, (0, 1, 4, 8), mixed=True, cells=4),
    Style(-4, 4, (9, 13, 33), mips=True),
    Style(0.02, 0.3, (32, 64), cells=2, mips=True),
    Style(-1, 1, (1, 2), zeros=0.3, cells=8, points=True),
    Style(-1, 1, (1, 2, 3, 4, 8, 16, 64, 256), mixed=True, cells=8),
    Style(0.5, 1.5, (5, 6), cells=4, points=True),
    Style(-1, 1, (2, 4, 12, 130), mixed=True, mips=True, points=True),
    Style(-1, 1, (66, 100, 125), cells=4),
    Style(0, 1, (2, 3, 4, 4, 300, 520), zeros=0.1, cells=2),
    Style(-1, 1, (3, 200, 250), outliers=0.01, cells=8),
)
"""In the order in which they are first tried."""


@dataclass(frozen=True)
class Values:
    """Numbers from `low` to `high`, both included. They replace a `share` of an input's own.

    Integers that are a `ramp` count up from the first element, and start again after `high`.
    """

    low: float
    high: float
    share: float = 1
    ramp: bool = False


@dataclass(frozen=True)
class Draw:
    """What random numbers are drawn by."""

    style: Style
    seed: int


@dataclass(frozen=True)
class Inputs:
    """`counts` gives the sizes and each integer that stands alone, and `data` all else.

    So either can change while the other stays. What is `chosen` outranks both. `patience`
    multiplies the rounds that a probe lets a loop take. A `jitter` other than 0 is the seed of
    slight changes to the floats that are drawn from a range.
    """

    counts: Draw
    data: Draw
    chosen: Mapping[Key, Values] = field(default_factory=dict)
    patience: int = 1
    jitter: int = 0

"""Spell a float so that a compiler reads back the same value."""

from __future__ import annotations

import math
from typing import Final

from shaderbuild.ir.evaluation.scalars import fits, rounded
from shaderbuild.ir.types import Scalar

_MAX_REMEMBERED: Final = 1 << 14
_singles: Final[dict[float, str]] = {}


def shortest_digits(value: float, type: Scalar) -> str:
    """The fewest digits that round to a float type's `value`, in Python's notation."""
    if value == 0.0 or type.size == 8:
        return repr(value)
    if type.size == 2:
        return _search(value, type, 3)
    text = _singles.get(value)
    if text is None:
        if len(_singles) >= _MAX_REMEMBERED:
            _singles.clear()
        text = _singles[value] = _search(value, type, 6)
    return text


def _search(value: float, type: Scalar, fewest: int) -> str:
    for digits in range(fewest, 10):
        near = float(format(value, f".{digits}g"))
        # WGSL refuses a literal above the largest float, and some compilers take it for infinity.
        if rounded(near, type) == value and fits(near, type):
            # A double that lies halfway between two floats hides which way the decimal rounds.
            if rounded(math.nextafter(near, near + (near - value)), type) == value:
                return repr(near)
    return repr(value)

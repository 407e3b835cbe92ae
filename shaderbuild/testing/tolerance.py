"""When two floats agree."""

from __future__ import annotations

import math
from dataclasses import dataclass

from shaderbuild.testing.values import SCALARS


@dataclass(frozen=True)
class Tolerance:
    """Floats agree when `|actual - expected| <= absolute + relative * |expected|`, or in `ulps`.

    Any NaN agrees with any NaN and nothing else, an infinity only with itself, and 0 with -0.
    """

    absolute: float = 0.0
    relative: float = 0.0
    ulps: int = 0

    def accepts(self, expected: float, actual: float, scalar: str) -> bool:
        if not (math.isfinite(expected) and math.isfinite(actual)):
            return expected == actual or (math.isnan(expected) and math.isnan(actual))
        if abs(actual - expected) <= self.absolute + self.relative * abs(expected):
            return True
        return self.ulps > 0 and abs(_rank(actual, scalar) - _rank(expected, scalar)) <= self.ulps


DEFAULT_TOLERANCES = {
    "f16": Tolerance(1e-3, 4e-3),
    "f32": Tolerance(1e-5, 1e-4),
    "f64": Tolerance(1e-12, 1e-11),
}


def _rank(value: float, scalar: str) -> int:
    """How many values of the type lie from zero to this one, with its sign."""
    steps = int.from_bytes(SCALARS[scalar].pack(abs(value)), "little")
    return -steps if value < 0 else steps

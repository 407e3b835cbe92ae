"""Fit a Python number to a scalar type, and spell it in a message."""

from __future__ import annotations

import math
from typing import Final

from shaderbuild.ir.expressions import Value
from shaderbuild.ir.types import Scalar, Type, part_of

_F16_MAX: Final = 65504.0
_F32_MAX: Final = 3.4028234663852886e38
_F64_MAX: Final = 1.7976931348623157e308
_F16_LEAST_NORMAL: Final = 6.103515625e-05
_F32_LEAST_NORMAL: Final = 1.1754943508222875e-38


class EvaluationError(Exception):
    """An expression has no value: it overflows, divides by zero, or is outside a domain."""

    def __init__(self, message: str, pos: int = -1) -> None:
        super().__init__(message, pos)
        self.message = message
        self.pos = pos

    def __str__(self) -> str:
        return self.message


def largest(type: Scalar) -> float:
    """A float type's highest finite value."""
    return _F32_MAX if type.size == 4 else _F16_MAX if type.size == 2 else _F64_MAX


def precision(type: Scalar) -> int:
    """How many significant bits a float type has."""
    return 24 if type.size == 4 else 11 if type.size == 2 else 53


def rounded(number: float, type: Scalar) -> float:
    """The nearest value with a float type's precision, ties to even. `fits` checks its range.

    Rounding a double's sum, product, quotient or square root again is safe: a double has more than
    twice the bits of f32, so the result is the one that a single rounding gives.
    """
    # Veltkamp's splitting by 2**n + 1 drops n bits. Unlike `struct`, it compiles to plain C.
    if type.size == 4:
        if abs(number) < _F32_LEAST_NORMAL:
            return _on_grid(number, _F32_LEAST_NORMAL * 536870912.0)
        scaled = number * 536870913.0
    elif type.size == 2:
        if abs(number) < _F16_LEAST_NORMAL:
            return _on_grid(number, _F16_LEAST_NORMAL * 4398046511104.0)
        scaled = number * 4398046511105.0
    else:
        return number
    return scaled - (scaled - number)


def _on_grid(number: float, anchor: float) -> float:
    """Round a subnormal: the doubles just above `anchor` are as far apart as subnormals are."""
    return math.copysign((abs(number) + anchor) - anchor, number)


def fits(number: float, type: Scalar) -> bool:
    """Whether a number is in a float type's finite range. A NaN is not."""
    return abs(number) <= largest(type)


def wrapped(number: int, type: Scalar) -> int:
    """A number modulo an integer type's range."""
    if type.lowest <= number <= type.highest:
        return number
    return ((number - type.lowest) & (type.highest - type.lowest)) + type.lowest


def unrepresentable(what: str, type: Type) -> EvaluationError:
    return EvaluationError(f"{what} cannot be represented as {type.name}")


def show(value: Value, type: Type) -> str:
    """A value much as WGSL spells it. A float has the fewest digits that tell it from others."""
    if not isinstance(type, Scalar):
        parts = [show(part, part_of(type, index)) for index, part in enumerate(value)]
        return f"{type.name.partition('<')[0]}({', '.join(parts)})"
    if type.is_integer:
        return str(value)
    if not type.is_float:
        return "true" if value else "false"
    for digits in range(5, 10):
        short = float(format(value, f".{digits}g"))
        if rounded(short, type) == value:
            return repr(short)
    return repr(value)

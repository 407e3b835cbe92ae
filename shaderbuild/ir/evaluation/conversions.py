"""Convert a constant to another scalar type, by value or by its bits."""

from __future__ import annotations

import math
import struct
from typing import Final

from shaderbuild.ir.evaluation.scalars import (
    EvaluationError,
    fits,
    precision,
    rounded,
    show,
    unrepresentable,
    wrapped,
)
from shaderbuild.ir.expressions import Value
from shaderbuild.ir.types import (
    F32,
    I32,
    U32,
    Scalar,
    Type,
    Vector,
    part_of,
    scalar_of,
    with_scalar,
)

_EXACT_IN_DOUBLE: Final = 1 << 53


def convert_value(value: Value, source: Type, target: Type) -> Value:
    """A value as `target`, a type of the same shape. EvaluationError if it can't fit."""
    if source is target:
        return value
    if isinstance(source, Scalar) and isinstance(target, Scalar):
        return _convert_scalar(value, source, target)
    parts: tuple[Value, ...] = value
    if isinstance(source, Vector) and isinstance(target, Vector):
        return tuple([_convert_scalar(part, source.element, target.element) for part in parts])
    return tuple(
        [convert_value(p, part_of(source, i), part_of(target, i)) for i, p in enumerate(parts)]
    )


def _convert_scalar(value: Value, source: Scalar, target: Scalar) -> Value:
    if target.is_float:
        number: float = value if source.is_float else _as_double(value, target)
        if not fits(number, target):
            raise unrepresentable(f"the value {show(value, source)}", target)
        return rounded(number, target)
    if not target.is_integer:
        return bool(value)
    if source.is_float:
        return _saturated(value, source, target)
    if not source.is_integer:
        return 1 if value else 0
    whole: int = value
    if target.lowest <= whole <= target.highest:
        return value
    if source.is_abstract:
        raise unrepresentable(f"the value {whole}", target)
    return wrapped(whole, target)


def _as_double(whole: int, target: Scalar) -> float:
    """A double that rounds to `target` just as `whole` itself would."""
    if target.size < 8 and not -_EXACT_IN_DOUBLE <= whole <= _EXACT_IN_DOUBLE and whole & 0x7FF:
        # A double has no room for the low 11 bits. One sticky bit keeps them from making a tie.
        whole = whole & ~0x7FF | 0x800
    return float(whole)


def _saturated(number: float, source: Scalar, target: Scalar) -> int:
    """Truncate, then clamp to the integers that both types hold."""
    whole = int(number)
    if whole > target.highest:
        lost = max(0, target.highest.bit_length() - precision(source))
        return target.highest >> lost << lost
    return max(whole, target.lowest)


def bitcast_value(value: Value, source: Type, target: Type) -> Value:
    old, new = scalar_of(source), scalar_of(target)
    if old.is_abstract:
        old = F32 if old.is_float else U32 if new is U32 else I32
        value = convert_value(value, source, with_scalar(source, old))
    parts = value if source.width > 1 else [value]
    data = struct.pack("<" + old.code * source.width, *parts)
    result = struct.unpack("<" + new.code * target.width, data)
    if new.is_float and not all(math.isfinite(part) for part in result):
        bits = show(value, source)
        raise EvaluationError(f"the bits of {bits} are an infinity or a NaN as {target.name}")
    return result if target.width > 1 else result[0]

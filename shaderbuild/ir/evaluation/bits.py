"""The built-ins that count, move, pack and unpack bits, on constants."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Final

from shaderbuild.ir.evaluation.conversions import bitcast_value, convert_value
from shaderbuild.ir.evaluation.operators import dot
from shaderbuild.ir.evaluation.scalars import rounded, wrapped
from shaderbuild.ir.expressions import Value
from shaderbuild.ir.types import F16, F32, I8, I16, I32, U8, U16, U32, Scalar, vector


def _unsigned(value: int, type: Scalar) -> int:
    return value & (type.highest - type.lowest)


def _count_leading_zeros(values: list[Value], type: Scalar) -> Value:
    return type.size * 8 - _unsigned(values[0], type).bit_length()


def _count_one_bits(values: list[Value], type: Scalar) -> Value:
    return _unsigned(values[0], type).bit_count()


def _count_trailing_zeros(values: list[Value], type: Scalar) -> Value:
    return _first_trailing_bit(values, type) if values[0] else type.size * 8


def _first_leading_bit(values: list[Value], type: Scalar) -> Value:
    value: int = values[0]
    return wrapped((~value if value < 0 else value).bit_length() - 1, type)


def _first_trailing_bit(values: list[Value], type: Scalar) -> Value:
    value: int = values[0]
    return wrapped((value & -value).bit_length() - 1, type)


def _reverse_bits(values: list[Value], type: Scalar) -> Value:
    digits = format(_unsigned(values[0], type), "b").zfill(type.size * 8)
    return wrapped(int(digits[::-1], 2), type)


def _extract_bits(values: list[Value], type: Scalar) -> Value:
    value, offset, count = values
    field = value >> offset & (1 << count) - 1
    negative = type.lowest < 0 and count > 0 and field >> count - 1
    return field - (1 << count) if negative else field


def _insert_bits(values: list[Value], type: Scalar) -> Value:
    value, new, offset, count = values
    mask = (1 << count) - 1 << offset
    return wrapped(value & ~mask | new << offset & mask, type)


BIT_FUNCTIONS: Final[dict[str, Callable[[list[Value], Scalar], Value]]] = {
    "countLeadingZeros": _count_leading_zeros,
    "countOneBits": _count_one_bits,
    "countTrailingZeros": _count_trailing_zeros,
    "firstLeadingBit": _first_leading_bit,
    "firstTrailingBit": _first_trailing_bit,
    "reverseBits": _reverse_bits,
    "extractBits": _extract_bits,
    "insertBits": _insert_bits,
}
"""Each takes one component of every argument."""

LANES: Final = {
    "4x8snorm": I8,
    "4x8unorm": U8,
    "2x16snorm": I16,
    "2x16unorm": U16,
    "2x16float": F16,
    "4xI8": I8,
    "4xU8": U8,
    "4xI8Clamp": I8,
    "4xU8Clamp": U8,
}
"""The type of each part of a packed word, by the end of the function's name."""


def packed(format: str, parts: Value) -> Value:
    lane = LANES[format]
    lanes = [_to_lane(format, part, lane) for part in parts]
    return bitcast_value(tuple(lanes), vector(lane, len(lanes)), U32)


def _to_lane(format: str, part: Value, lane: Scalar) -> Value:
    if lane is F16:
        return convert_value(part, F32, F16)
    if format.endswith("norm"):
        unit = min(1.0, max(-1.0 if lane.lowest else 0.0, part))
        return math.floor(0.5 + rounded(lane.highest * unit, F32))
    if format.endswith("Clamp"):
        return min(lane.highest, max(lane.lowest, part))
    return wrapped(part, lane)


def unpacked(format: str, word: int) -> Value:
    lane = LANES[format]
    lanes = bitcast_value(word, U32, vector(lane, 4 // lane.size))
    if format.endswith("norm"):
        return tuple([max(rounded(each / lane.highest, F32), -1.0) for each in lanes])
    return lanes


def packed_dot(format: str, left: int, right: int) -> Value:
    return dot(unpacked(format, left), unpacked(format, right), I32)

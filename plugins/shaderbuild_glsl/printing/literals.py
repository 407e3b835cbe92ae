"""Numbers as text that reads back as the same value."""

from __future__ import annotations

import struct
from typing import Final

_LARGEST: Final = 3.4028234663852886e38
_SINGLE: Final = struct.Struct("<f")
_MAX_REMEMBERED: Final = 4096
_remembered: Final[dict[float, str]] = {}


def shortest(value: float) -> str:
    """The fewest digits that round to the 32-bit float `value`."""
    if value == 0.0:
        return repr(value)
    text = _remembered.get(value)
    if text is None:
        text = _search(value)
        if len(_remembered) < _MAX_REMEMBERED:
            _remembered[value] = text
    return text


def _search(value: float) -> str:
    for digits in range(6, 10):
        near = float(format(value, f".{digits}g"))
        # Some compilers take any literal above the largest float for infinity.
        if abs(near) <= _LARGEST and _SINGLE.unpack(_SINGLE.pack(near))[0] == value:
            return with_point(repr(near))
    return with_point(repr(value))


def with_point(text: str) -> str:
    """A decimal number as a float literal."""
    if "." in text:
        return text
    return text.replace("e", ".0e") if "e" in text else text + ".0"


def bits_of(value: float) -> str:
    return f"uintBitsToFloat(0x{int.from_bytes(_SINGLE.pack(value), 'little'):08x}u)"

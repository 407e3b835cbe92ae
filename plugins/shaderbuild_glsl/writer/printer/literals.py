"""Numbers as text that reads back as the same value."""

from __future__ import annotations

import struct

from shaderbuild import ir


def shortest(value: float) -> str:
    """The fewest digits that round to the 32-bit float `value`."""
    return with_point(ir.shortest_digits(value, ir.F32))


def with_point(text: str) -> str:
    """A decimal number as a float literal."""
    if "." in text:
        return text
    return text.replace("e", ".0e") if "e" in text else text + ".0"


def bits_of(value: float) -> str:
    return f"uintBitsToFloat(0x{int.from_bytes(struct.pack('<f', value), 'little'):08x}u)"

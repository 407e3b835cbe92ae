"""Spell numbers so that DXC reads back exactly the same value and type."""

from __future__ import annotations

import struct
from typing import Final

from shaderbuild import ir

_F32: Final = struct.Struct("<f")
_F16: Final = struct.Struct("<e")
_BITS: Final = struct.Struct("<Q")
_F64: Final = struct.Struct("<d")
_CACHE_SIZE: Final = 1 << 14
_singles: Final[dict[float, str]] = {}


def literal(type: ir.Scalar, value: ir.Value) -> str:
    """An i32 is left bare. DXC gives it the type of what it meets, or else 64 bits."""
    if type is ir.F32:
        return _single(value)
    if type is ir.U32:
        return _unsigned(value) + "u"
    if type is ir.I32:
        return "int(-2147483648)" if value == type.lowest else str(value)
    if type is ir.BOOL:
        return "true" if value else "false"
    if type is ir.F16:
        return _shortest(value, _F16, 3) + "h"
    if type is ir.F64:
        return repr(float(value)) + "L"
    if type is ir.U64:
        return _unsigned(value) + "ull"
    if type is ir.I64:
        return f"({value + 1}ll - 1ll)" if value == type.lowest else f"{value}ll"
    return f"{type.kind}16_t({value})"


def _unsigned(value: int) -> str:
    """Large masks and powers of two are easier to read in hexadecimal."""
    digits = str(value)
    if value >= 0xFFFF and not digits.endswith("000"):
        hexadecimal = f"{value:X}"
        if 2 * (hexadecimal.count("0") + hexadecimal.count("F")) >= len(hexadecimal):
            return "0x" + hexadecimal
    return digits


def _single(value: float) -> str:
    if value == 0:
        return repr(value) + "f"  # The two zeros are one key.
    text = _singles.get(value)
    if text is None:
        if len(_singles) >= _CACHE_SIZE:
            _singles.clear()
        text = _singles[value] = _shortest(value, _F32, 6) + "f"
    return text


def _shortest(value: float, format: struct.Struct, fewest: int) -> str:
    bits = format.pack(value)
    for digits in range(fewest, 10):
        near = float("%.*g" % (digits, value))  # noqa: UP031
        # A double that lies halfway between two singles does not show which way the decimal rounds.
        if _BITS.unpack(_F64.pack(near))[0] & 0x1FFFFFFF == 0x10000000:
            continue
        try:
            if format.pack(near) == bits:
                return repr(near)
        except OverflowError:
            continue
    return repr(value)

"""Spell numbers so that DXC reads back exactly the same value and type."""

from __future__ import annotations

from shaderbuild import ir


def literal(type: ir.Scalar, value: ir.Value) -> str:
    """An i32 is left bare. DXC gives it the type of what it meets, or else 64 bits."""
    if type is ir.F32:
        return ir.shortest_digits(value, type) + "f"
    if type is ir.U32:
        return _unsigned(value) + "u"
    if type is ir.I32:
        return "int(-2147483648)" if value == type.lowest else str(value)
    if type is ir.BOOL:
        return "true" if value else "false"
    if type is ir.F16:
        return ir.shortest_digits(value, type) + "h"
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

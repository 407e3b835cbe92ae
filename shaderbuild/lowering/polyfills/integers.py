"""Polyfills of the functions of integers. Those on bits take u32 alone: see `bit_builtins`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shaderbuild import ir
from shaderbuild.lowering.build import recast, unsigned_of
from shaderbuild.lowering.polyfills.operators import add, mul, sub


def _count_ones(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    for shift, mask in [(1, 0x55555555), (2, 0x33333333), (4, 0x0F0F0F0F)]:
        x = out.let(
            "sums", add(ir.binary("&", x, mask), ir.binary("&", ir.binary(">>", x, shift), mask))
        )
    return ir.binary(">>", mul(x, 0x01010101), 24)


def _first_leading(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    for shift in [1, 2, 4, 8, 16]:
        x = out.let("filled", ir.binary("|", x, ir.binary(">>", x, shift)))
    return sub(_count_ones(out, x), 1)


def _first_trailing(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    return _first_leading(out, out.let("lowest", ir.binary("&", x, sub(0, x))))


def _reversed(out: ir.Writer, x: ir.Expr) -> ir.Expr:
    for shift, mask in [(1, 0x55555555), (2, 0x33333333), (4, 0x0F0F0F0F), (8, 0x00FF00FF)]:
        low, high = ir.binary("&", x, mask), ir.binary("&", ir.binary(">>", x, shift), mask)
        x = out.let("swapped", ir.binary("|", ir.binary("<<", low, shift), high))
    return ir.binary("|", ir.binary("<<", ir.binary("&", x, 0xFFFF), 16), ir.binary(">>", x, 16))


def _floor_mod(out: ir.Writer, a: ir.Expr, b: ir.Expr) -> ir.Expr:
    if ir.scalar_of(a.type).is_float:
        return ir.binary("-", a, ir.binary("*", b, ir.builtin("floor", ir.binary("/", a, b))))
    rest = out.let("rest", ir.binary("%", a, b))
    both = "&&" if a.type.width == 1 else "&"  # wgpu has no `&` of booleans among overrides.
    differs = ir.binary(both, ir.binary("!=", rest, 0), ir.binary("<", ir.binary("^", rest, b), 0))
    return ir.builtin("select", rest, ir.binary("+", rest, b), differs)


def _mul_high(out: ir.Writer, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    """Long multiplication, in digits of half the width."""
    scalar = ir.scalar_of(left.type)
    half = scalar.size * 4
    mask = (1 << half) - 1
    a, b = [recast(each, unsigned_of(each.type)) for each in (left, right)]
    a0, a1 = out.let("a0", ir.binary("&", a, mask)), out.let("a1", ir.binary(">>", a, half))
    b0, b1 = out.let("b0", ir.binary("&", b, mask)), out.let("b1", ir.binary(">>", b, half))
    carry = ir.binary(">>", ir.binary("*", a0, b0), half)
    first = out.let("first", ir.binary("+", ir.binary("*", a1, b0), carry))
    second = ir.binary("+", ir.binary("*", a0, b1), ir.binary("&", first, mask))
    carries = ir.binary("+", ir.binary(">>", first, half), ir.binary(">>", second, half))
    high = ir.binary("+", ir.binary("*", a1, b1), carries)
    for factor, other in [(left, b), (right, a)] if scalar.kind == "int" else []:
        is_negative = ir.binary("<", factor, 0)
        high = ir.binary(
            "-", high, ir.builtin("select", ir.constant(a.type, 0), other, is_negative)
        )
    return recast(high, scalar)


POLYFILLS: Final[dict[str, Callable[..., ir.Expr]]] = {
    "countOneBits": _count_ones,
    "firstLeadingBit": _first_leading,
    "firstTrailingBit": _first_trailing,
    "floorMod": _floor_mod,
    "mulHigh": _mul_high,
    "reverseBits": _reversed,
}

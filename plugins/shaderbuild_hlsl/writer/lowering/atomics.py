"""HLSL's `Interlocked` functions, which return through an argument."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir

_TRAITS: Final[int] = ir.traits.EFFECT | ir.traits.READS | ir.traits.ATOMIC


def interlocked(
    out: ir.Writer, operation: str, place: ir.Expr, values: list[ir.Expr], is_used: bool
) -> ir.Expr | None:
    """Write one call. Gives the old value, which is left out only where it is not used."""
    old = out.var("old", values[0].type) if is_used or "Exchange" in operation else None
    arguments = [place, *values] if old is None else [place, *values, old]
    out.evaluate(ir.Intrinsic("Interlocked" + operation, ir.VOID, arguments, _TRAITS))
    return None if old is None else ir.Load(old)

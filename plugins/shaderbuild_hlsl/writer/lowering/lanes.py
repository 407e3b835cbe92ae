"""An invocation's place in its wave, and masks with one bit for each lane."""

from __future__ import annotations

from shaderbuild import ir


def own_lane() -> ir.Expr:
    return ir.Intrinsic("WaveGetLaneIndex", ir.U32, [])


def lane_count() -> ir.Expr:
    return ir.Intrinsic("WaveGetLaneCount", ir.U32, [])


def lanes_below(out: ir.Writer, count: ir.Expr) -> ir.Expr:
    """The mask of the first `count` lanes, as four words."""
    starts = ir.Constant(ir.vector(ir.U32, 4), (0, 32, 64, 96))
    bits = out.let("bits", ir.binary("-", ir.builtin("max", ir.splat(count, 4), starts), starts))
    some = ir.binary("-", ir.binary("<<", 1, ir.binary("&", bits, 31)), 1)
    return ir.builtin("select", ir.constant(starts.type, -1), some, ir.binary("<", bits, 32))

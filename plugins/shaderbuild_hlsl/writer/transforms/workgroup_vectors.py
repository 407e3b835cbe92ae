"""Load a vector or a matrix in workgroup memory whole, before an index that varies picks from it.

If the one store to such a variable is of a constant, DXC makes that its initializer, which Direct3D
ignores. It then replaces each load with the constant, but not one with an index that varies.

    tile.weights[i]   ->   let whole = tile.weights;  whole[i]

An element of an array that is itself picked at run time is safe, and is left alone.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import Lowering, is_in, rerooted
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if any(each.space == "workgroup" for each in module.variables):
        Lowering(module, ir.traits.WORKGROUP).replace(ir.Load, _lower)


def _lower(rewriter: Lowering, node: ir.Load) -> ir.Expr:
    if node.traits & ir.traits.DYNAMIC_INDEX and is_in("workgroup", node.place):
        return _picked(rewriter.out, node.place) or node
    return node


def _picked(out: ir.Writer, place: ir.Expr) -> ir.Expr | None:
    """The place's value as a part of a whole vector or matrix, or None if it needs none."""
    if not isinstance(place, (ir.Index, ir.Swizzle)):
        return None
    if isinstance(ir.store_of(place.base.type), ir.Array):
        return None
    if place.base.traits & ir.traits.DYNAMIC_INDEX:
        whole = _picked(out, place.base)
    else:
        whole = out.let("whole", ir.Load(place.base, place.pos))
    return None if whole is None else rerooted(place, whole, place.base)

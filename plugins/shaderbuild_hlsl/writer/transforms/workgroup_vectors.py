"""Load a vector or a matrix in workgroup memory whole, before an index that varies picks from it.

If the one store to such a variable is of a constant, DXC makes that its initializer, which Direct3D
ignores. It then replaces each load with the constant, but not one with an index that varies.

    tile.weights[i]   ->   let whole = tile.weights;  whole[i]

An element of an array that is itself picked at run time is safe, and is left alone.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import Lowering
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    _WholeLoads(module, ir.traits.WORKGROUP).run()


@final
class _WholeLoads(Lowering):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Load) and node.traits & ir.traits.DYNAMIC_INDEX:
            type = node.place.type
            if isinstance(type, ir.Pointer) and type.space == "workgroup":
                return self._picked(node.place) or node
        return node

    def _picked(self, place: ir.Expr) -> ir.Expr | None:
        """The place's value as a part of a whole vector or matrix, or None if it needs none."""
        if not isinstance(place, ir.Index | ir.Swizzle):
            return None
        if isinstance(ir.store_of(place.base.type), ir.Array):
            return None
        if place.base.traits & ir.traits.DYNAMIC_INDEX:
            whole = self._picked(place.base)
        else:
            whole = self.out.let("whole", ir.Load(place.base, place.pos))
        if whole is None:
            return None
        if isinstance(place, ir.Index):
            return ir.Index(whole, place.index, place.pos)
        return ir.Swizzle(whole, place.letters, place.pos)

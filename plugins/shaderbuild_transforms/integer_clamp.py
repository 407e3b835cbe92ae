"""Define integer `clamp` for limits that cross.

WGSL then gives the high limit. GLSL and SPIR-V leave the result undefined.

    clamp(e, low, high)   ->   min(max(e, low), high)

Constant limits cannot cross, and are left alone. For floats WGSL allows more than one result.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import Lowering, are_ordered
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if module.guarded:
        Lowering(module, ir.traits.CLAMP).replace(ir.Builtin, _lower)


def _lower(rewriter: Lowering, node: ir.Builtin) -> ir.Expr:
    if node.name != "clamp":
        return node
    value, low, high = node.arguments
    if not ir.scalar_of(node.type).is_integer or are_ordered(low, high):
        return node
    return ir.builtin("min", ir.builtin("max", value, low, pos=node.pos), high, pos=node.pos)

"""Define `smoothstep` for a first edge above the second.

WGSL's then falls from 1 to 0. GLSL and SPIR-V leave the result undefined.

    smoothstep(a, b, x)   ->   t * t * (3.0 - 2.0 * t), where t = clamp((x - a) / (b - a), 0.0, 1.0)

Constant edges that rise are left alone.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import Lowering, are_ordered
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if module.guarded:
        Lowering(module, ir.traits.CLAMP).replace(ir.Builtin, _lower)


def _lower(rewriter: Lowering, node: ir.Builtin) -> ir.Expr:
    may_fall = node.name == "smoothstep" and not are_ordered(node.arguments[0], node.arguments[1])
    return rewriter.polyfill(node) if may_fall else node

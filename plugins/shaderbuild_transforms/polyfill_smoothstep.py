"""Define `smoothstep` for a first edge above the second.

WGSL's then falls from 1 to 0. GLSL and SPIR-V leave the result undefined.

    smoothstep(a, b, x)   ->   t * t * (3.0 - 2.0 * t), where t = clamp((x - a) / (b - a), 0.0, 1.0)

Constant edges that rise are left alone.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import Lowering, are_ordered
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if module.guarded:
        _Smoothstep(module, ir.traits.CLAMP).run()


@final
class _Smoothstep(Lowering):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or node.name != "smoothstep":
            return node
        return node if are_ordered(node.arguments[0], node.arguments[1]) else self.polyfill(node)

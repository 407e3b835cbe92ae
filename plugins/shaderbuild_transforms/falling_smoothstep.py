"""Define `smoothstep` for a first edge above the second.

WGSL's then falls from 1 to 0. GLSL and SPIR-V leave the result undefined.

    smoothstep(a, b, x)   ->   t * t * (3.0 - 2.0 * t), where t = clamp((x - a) / (b - a), 0.0, 1.0)

Constant edges that rise are left alone.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_transforms.walking.lowering import Lowering, Steps, are_ordered, named_for


def run(module: ir.Module, context: Context) -> None:
    if module.guarded:
        _Smoothstep(module, ir.traits.CLAMP).run()


@final
class _Smoothstep(Lowering):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or node.name != "smoothstep":
            return node
        first, second, x = node.arguments
        if are_ordered(first, second):
            return node
        named = {"edge0": first, "edge1": second, "x": x}
        return self.apply(named_for(node.name, node.type), named, _hermite, node.pos)


def _hermite(steps: Steps, arguments: list[ir.Expr]) -> ir.Expr:
    first, second, x = arguments
    share = ir.binary("/", ir.binary("-", x, first), ir.binary("-", second, first))
    t = steps.let("t", ir.builtin("clamp", share, 0.0, 1.0))
    return ir.binary("*", ir.binary("*", t, t), ir.binary("-", 3.0, ir.binary("*", 2.0, t)))

"""For HLSL 2018, where `&&` and `||` evaluate both sides, guard a right side that needs it.

    a && f(x)   ->   var both = a;  if both { both = f(x) }

No right side has an effect. But a call may loop for ever, and an index or a load may be out of
bounds, in just the case that the left side is there to rule out.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import Lowering
from shaderbuild.plugin import Context

_UNSAFE: Final = ir.traits.CALL | ir.traits.DYNAMIC_INDEX | ir.traits.INTRINSIC


def run(module: ir.Module, context: Context) -> None:
    if context.options["hlsl_version"] < 2021:
        Lowering(module, ir.traits.SHORT_CIRCUIT).replace(ir.Binary, _guard)


def _guard(rewriter: Lowering, node: ir.Binary) -> ir.Expr:
    if node.op in ("&&", "||") and rewriter.function is not None and node.right.traits & _UNSAFE:
        return rewriter.out.short_circuit(node.op, node.left, [], node.right)
    return node

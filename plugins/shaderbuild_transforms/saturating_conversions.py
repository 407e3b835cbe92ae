"""Make conversion from a float to an integer saturate.

WGSL gives the nearest value that both types hold. HLSL and GLSL leave one out of range undefined.

    i32(x)   ->   i32(clamp(x, -2147483648.0, 2147483520.0))

A value that is known to be in range, such as `saturate(x) * 255.0`, is left alone. What NaN gives
is open in WGSL too.
"""

from __future__ import annotations

import math
from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import Lowering, named_for
from shaderbuild.plugin import Context

_LARGEST: Final = {2: 65504.0, 4: 3.4028234663852886e38, 8: 1.7976931348623157e308}


def run(module: ir.Module, context: Context) -> None:
    if module.guarded:
        Lowering(module, ir.traits.FLOAT_TO_INT).replace(ir.Convert, _saturate)


def _saturate(rewriter: Lowering, node: ir.Convert) -> ir.Expr:
    source, target = ir.scalar_of(node.operand.type), ir.scalar_of(node.type)
    if not source.is_float or not target.is_integer:
        return node
    low = float(ir.convert_value(-_LARGEST[source.size], source, target))
    high = float(ir.convert_value(_LARGEST[source.size], source, target))
    least, most = _bounds(node.operand)
    # Halving the limits leaves room for the rounding that `_bounds` knows nothing of.
    if low / 2 <= least and most <= high / 2:
        return node

    def body(out: ir.Writer, x: ir.Expr) -> ir.Expr:
        return ir.convert(ir.builtin("clamp", x, low, high), target)

    name = named_for(f"{source.name}_to", node.type)
    return rewriter.call(name, {"x": node.operand}, body, node.pos)


def _bounds(node: ir.Expr) -> tuple[float, float]:
    if isinstance(node, ir.Constant) and node.type.width > 0:
        values = [node.value] if node.type.width == 1 else node.value
        return float(min(values)), float(max(values))
    if isinstance(node, ir.Builtin):
        if node.name == "saturate":
            return 0.0, 1.0
        if node.name == "clamp":
            low, high = _bounds(node.arguments[1]), _bounds(node.arguments[2])
            return min(low[0], high[0]), max(low[1], high[1])
        if node.name == "floor" or node.name == "round" or node.name == "ceil":
            least, most = _bounds(node.arguments[0])
            return 0.0 if least >= 0 else least - 1, most + 1
    elif isinstance(node, ir.Binary) and (node.op == "*" or node.op == "+"):
        left, right = _bounds(node.left), _bounds(node.right)
        if left[0] >= 0 and right[0] >= 0:
            return 0.0, left[1] * right[1] if node.op == "*" else left[1] + right[1]
    return -math.inf, math.inf

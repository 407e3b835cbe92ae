"""Turn atomics into GLSL's, which work on plain numbers.

atomicLoad(&a)     ->   atomicOr(a, 0u)
atomicSub(&a, v)   ->   atomicAdd(a, -v)
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_glsl.writer.rewriting import Pass, call
from shaderbuild_glsl.writer.target import Target

_EFFECT: Final[int] = ir.traits.EFFECT | ir.traits.READS


def run(module: ir.Module, target: Target) -> None:
    Pass(target, ir.traits.ATOMIC).replace(ir.Builtin, _lower)


def _lower(rewriter: Pass, node: ir.Builtin) -> ir.Expr:
    if not node.name.startswith("atomic"):
        return node
    name, arguments = node.name.replace("Float", ""), node.arguments
    place = arguments[0]
    scalar = ir.scalar_of(ir.store_of(place.type))
    if scalar.is_float or scalar.size == 8:
        rewriter.require("float_atomics" if scalar.is_float else "atomics64", node)
    if scalar.is_float and (name.endswith(("Min", "Max")) or scalar is ir.F16):
        rewriter.require("float_atomics2", node)
    if name == "atomicLoad":
        name = "atomicAdd" if scalar.is_float else "atomicOr"
        arguments = [place, ir.constant(scalar, -0.0)]
    elif name == "atomicStore":
        name = "atomicExchange"
    elif name == "atomicSub":
        name, arguments = "atomicAdd", [place, ir.Unary("-", arguments[1])]
    elif name == "atomicCompareExchangeWeak":
        wanted = rewriter.out.keep(arguments[1], "wanted")
        swap = call("atomicCompSwap", scalar, [place, wanted, arguments[2]], _EFFECT)
        old = rewriter.out.let("old", swap)
        return ir.Construct(node.type, [old, ir.binary("==", old, wanted)], node.pos)
    return ir.Intrinsic(name, scalar, arguments, _EFFECT | ir.traits.ATOMIC, False, node.pos)

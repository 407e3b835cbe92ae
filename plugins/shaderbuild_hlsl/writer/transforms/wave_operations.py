"""Build the subgroup operations that HLSL lacks from those that it has.

    subgroupInclusiveAdd(e)      ->   subgroupExclusiveAdd(e) + e
    subgroupShuffleXor(e, mask)  ->   subgroupShuffle(e, WaveGetLaneIndex() ^ mask)
    subgroupAnd(signed)          ->   i32(subgroupAnd(u32(signed)))

Shuffles up and down are like the second. A lane's number becomes a u32.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import Lowering, unsigned_of
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.lowering.lanes import own_lane

_INCLUSIVE: Final = {"subgroupInclusiveAdd": "+", "subgroupInclusiveMul": "*"}
_RELATIVE: Final = {"subgroupShuffleXor": "^", "subgroupShuffleUp": "-", "subgroupShuffleDown": "+"}
_BITWISE: Final = ("subgroupAnd", "subgroupOr", "subgroupXor")


def run(module: ir.Module, context: Context) -> None:
    Lowering(module, ir.traits.SUBGROUP).replace(ir.Builtin, _lower)


def _unsigned(value: ir.Expr) -> ir.Expr:
    is_integer = ir.scalar_of(value.type).is_integer
    return ir.convert(value, unsigned_of(value.type)) if is_integer else value


def _lower(rewriter: Lowering, node: ir.Builtin) -> ir.Expr:
    if not node.arguments:
        return node
    name, value, scalar = node.name, node.arguments[0], ir.scalar_of(node.type)
    if name in _INCLUSIVE:
        value = rewriter.out.keep(_unsigned(value), "own")  # Without a sign, it wraps.
        lower = rewriter.out.let("lower", ir.builtin(name.replace("In", "Ex"), value))
        return ir.convert(ir.binary(_INCLUSIVE[name], lower, value), scalar)
    if name in _BITWISE and scalar.kind == "int":
        return ir.convert(rewriter.out.let("bits", ir.builtin(name, _unsigned(value))), scalar)
    if name in _RELATIVE:
        lane = ir.binary(_RELATIVE[name], own_lane(), node.arguments[1])
        return ir.builtin("subgroupShuffle", value, lane, pos=node.pos)
    if len(node.arguments) == 2:
        return ir.builtin(name, value, _unsigned(node.arguments[1]), pos=node.pos)
    return node

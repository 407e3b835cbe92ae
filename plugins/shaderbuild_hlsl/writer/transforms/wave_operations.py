"""Build the subgroup operations that HLSL lacks from those that it has.

    subgroupInclusiveAdd(e)      ->   subgroupExclusiveAdd(e) + e
    subgroupShuffleXor(e, mask)  ->   subgroupShuffle(e, WaveGetLaneIndex() ^ mask)
    subgroupAnd(signed)          ->   i32(subgroupAnd(u32(signed)))

Shuffles up and down are like the second. A lane's number becomes a u32.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import Lowering
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.lowering.lanes import own_lane

_INCLUSIVE: Final = {"subgroupInclusiveAdd": "+", "subgroupInclusiveMul": "*"}
_RELATIVE: Final = {"subgroupShuffleXor": "^", "subgroupShuffleUp": "-", "subgroupShuffleDown": "+"}
_BITWISE: Final = ("subgroupAnd", "subgroupOr", "subgroupXor")


def run(module: ir.Module, context: Context) -> None:
    _Waves(module, ir.traits.SUBGROUP).run()


def _unsigned(value: ir.Expr) -> ir.Expr:
    scalar = ir.scalar_of(value.type)
    return ir.convert(value, ir.scalar_type("uint", scalar.size)) if scalar.is_integer else value


@final
class _Waves(Lowering):
    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if not isinstance(node, ir.Builtin) or not node.arguments:
            return node
        name, value, scalar = node.name, node.arguments[0], ir.scalar_of(node.type)
        if name in _INCLUSIVE:
            value = self.out.keep(_unsigned(value), "own")  # Without a sign, it wraps.
            lower = self.out.let("lower", ir.builtin(name.replace("In", "Ex"), value))
            return ir.convert(ir.binary(_INCLUSIVE[name], lower, value), scalar)
        if name in _BITWISE and scalar.kind == "int":
            return ir.convert(self.out.let("bits", ir.builtin(name, _unsigned(value))), scalar)
        if name in _RELATIVE:
            lane = ir.binary(_RELATIVE[name], own_lane(), node.arguments[1])
            return ir.builtin("subgroupShuffle", value, lane, pos=node.pos)
        if len(node.arguments) == 2:
            return ir.builtin(name, value, _unsigned(node.arguments[1]), pos=node.pos)
        return node

"""Turn subgroup operations into those of the KHR extensions.

    quadSwapX(x)   ->   subgroupQuadSwapHorizontal(x)

On desktop OpenGL each call is also noted, for the fallbacks of `printer.subgroup_fallback`.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import recast
from shaderbuild_glsl.writer.rewriting import Pass
from shaderbuild_glsl.writer.subgroup_table import KINDS
from shaderbuild_glsl.writer.target import Target, Where

_RENAMED: Final = {
    "quadBroadcast": "subgroupQuadBroadcast",
    "quadSwapX": "subgroupQuadSwapHorizontal",
    "quadSwapY": "subgroupQuadSwapVertical",
    "quadSwapDiagonal": "subgroupQuadSwapDiagonal",
}


def run(module: ir.Module, target: Target) -> None:
    if "subgroups" in target.reflection["features"]:
        Pass(target, ir.traits.SUBGROUP).replace(ir.Builtin, _lower)


def require_subgroups(target: Target, name: str, type: ir.Type, at: Where) -> None:
    """Make one of GLSL's subgroup functions or variables available, for operands of `type`."""
    scalar, feature = ir.scalar_of(type), "subgroup_" + KINDS[name]
    can_fall_back = scalar.size == 4 or scalar is ir.F16
    if can_fall_back and target.can(feature) and not target.vulkan and not target.es:
        if (name, type) not in target.subgroup_calls:
            target.subgroup_calls.append((name, type))
        return
    target.require("subgroup_basic", at)
    target.require(feature, at)
    if scalar is ir.F16 or (scalar.is_integer and scalar.size != 4):
        target.require(f"subgroup_{'float' if scalar.is_float else 'int'}{scalar.size * 8}", at)


def _lower(rewriter: Pass, node: ir.Builtin) -> ir.Expr:
    name = _RENAMED.get(node.name, node.name)
    if name not in KINDS:
        return node
    arguments = node.arguments[:1] + [recast(each, ir.U32) for each in node.arguments[1:]]
    type = arguments[0].type if arguments else ir.U32
    require_subgroups(rewriter.target, name, type, rewriter.position_of(node))
    return ir.Intrinsic(name, node.type, arguments, node.overload.traits, False, node.pos)

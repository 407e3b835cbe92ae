"""Move bits between words and 16-bit floats by packing, since wgpu has no such `bitcast`.

bitcast<vec2h>(word)   ->   vec2h(unpack2x16float(word))
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import Lowering
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if not module.rules.checked:
        Lowering(module, ir.traits.BITCAST).replace(ir.Bitcast, _lower)


def _lower(rewriter: Lowering, node: ir.Bitcast) -> ir.Expr:
    old, new = ir.scalar_of(node.operand.type), ir.scalar_of(node.type)
    if old.size + new.size != 6 or rewriter.function is None:
        return node
    is_pair = node.type.size == 8
    value = rewriter.out.keep(node.operand, "bits") if is_pair else node.operand
    cuts = ["xy", "zw"] if old is ir.F16 else ["x", "y"]
    parts = [ir.Swizzle(value, each) for each in cuts] if is_pair else [value]
    moved = [_moved(each, new) for each in parts]
    return ir.Construct(node.type, moved, node.pos) if is_pair else moved[0]


def _moved(value: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    if scalar is ir.F16:
        return ir.convert(ir.builtin("unpack2x16float", ir.bitcast(value, ir.U32)), scalar)
    return ir.bitcast(ir.builtin("pack2x16float", ir.convert(value, ir.F32)), scalar)

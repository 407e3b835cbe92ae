"""Make operations on kept overrides valid for every value that those may get.

WGSL fails a pipeline for a shift that drops bits, and for a zero divisor or an index out of bounds
even in code that never runs. SPIR-V allows all three.

    a << 4u   ->   (a & 0xfffffff) << 4u          x / n   ->   x / select(n, 1, n == 0)
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import Lowering, length_of
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if not module.rules.checked and module.overrides:
        _Operations(module, ir.traits.OVERRIDE).run()


def _is_open(node: ir.Expr) -> bool:
    """Whether its value is settled when the pipeline is made."""
    return bool(node.traits & ir.traits.OVERRIDE) and not node.traits & ir.traits.RUNTIME


def _bounded(index: ir.Expr, whole: ir.Type) -> ir.Expr:
    index = ir.convert(index, ir.U32)
    if isinstance(whole, ir.Array) and whole.length is not None:
        return ir.builtin("min", index, ir.binary("-", length_of(whole), 1))
    return ir.builtin("min", index, ir.count_of(whole) - 1) if ir.count_of(whole) else index


@final
class _Operations(Lowering):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Index) and _is_open(node.index):
            return ir.Index(node.base, _bounded(node.index, ir.store_of(node.base.type)), node.pos)
        if not isinstance(node, ir.Binary) or not ir.scalar_of(node.type).is_integer:
            return node
        op, left, right = node.op, node.left, node.right
        if (op == "/" or op == "%") and _is_open(right):
            is_zero = ir.binary("==", right, 0)
            right = ir.builtin("select", right, ir.constant(right.type, 1), is_zero)
        elif (op == "<<" or op == ">>") and _is_open(right):
            right = ir.binary("&", right, 31)
        if op == "<<" and _is_open(node):
            bits = ir.convert(left, ir.U32)
            kept = ir.binary("&", bits, ir.Binary(">>", ir.constant(bits.type, -1), right))
            return ir.convert(ir.Binary(op, kept, right, node.pos), ir.scalar_of(node.type))
        return node if right is node.right else ir.Binary(op, left, right, node.pos)

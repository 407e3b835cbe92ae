"""Leave until run time each operation on constants that WGSL would reject.

SPIR-V allows an infinity, and a division by zero or an index out of bounds that never runs. WGSL
checks only const-expressions, and a `let` is none.

    bitcast<f32>(0x7f800000u)   ->   let value = 0x7f800000u;  bitcast<f32>(value)

A global variable that starts as such a value is given it at the start of the entry point.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if module.rules.checked:
        return
    deferral = _Deferral(module)
    first: list[ir.Stmt] = []
    for variable in module.variables:
        value = variable.initializer
        if value is not None and not isinstance(value, ir.Zero):
            trial = deferral.block([ir.Store(variable, value)])
            if len(trial) > 1:
                first.append(ir.Store(variable, value, variable.pos))
                variable.initializer = None
    module.entry_points[0].function.body[:0] = first
    for function in module.functions:
        function.body = deferral.block(function.body)


@final
class _Deferral(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.CONSTANT | ir.traits.ZERO)

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Zero) and node.type.scalar is not None:
            return ir.constant(node.type, 0, node.pos)
        try:
            return ir.fold(node)
        except ir.EvaluationError:
            return _wrapped_shift(node) or node.map(_Naming(self.out))


def _wrapped_shift(node: ir.Expr) -> ir.Expr | None:
    """wgpu looks through a `let` for a shift that drops bits, so this one is done here."""
    if not isinstance(node, ir.Binary) or node.op != "<<" or node.type.width != 1:
        return None
    if not isinstance(node.left, ir.Constant) or not isinstance(node.right, ir.Constant):
        return None
    return ir.constant(node.type, node.left.value << node.right.value % 32, node.pos)


@final
class _Naming(ir.Mapper):
    def __init__(self, out: ir.Writer) -> None:
        self.out = out

    def expression(self, node: ir.Expr) -> ir.Expr:
        return self.out.let("value", node) if isinstance(node, ir.Constant) else node

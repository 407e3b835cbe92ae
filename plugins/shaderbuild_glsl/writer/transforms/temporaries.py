"""With `temporaries`, give each operation's result a variable, for a debugger to show.

return a * b + c;   ->   float t = a * b;  float t_1 = t + c;  return t_1;
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if target.options["temporaries"]:
        _Temporaries(module, ir.traits.RUNTIME).run()


@final
class _Temporaries(ir.Rewriter):
    def enter(self, node: ir.Expr) -> ir.Expr | None:
        return node if node.type.traits & ir.traits.HANDLE else None

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, (ir.Symbol, ir.Load, ir.Index, ir.Field, ir.Swizzle)):
            return node
        is_named = node.traits & ir.traits.EFFECT or "nonuniform" in _name(node).lower()
        return node if is_named or self.function is None else self.out.let("t", node)

    def statement(self, statement: ir.Stmt) -> None:
        if not isinstance(statement, ir.Bind) or statement.value.traits & ir.traits.SHORT_CIRCUIT:
            self.descend(statement)
            return
        # A let's own name serves for its last operation.
        statement.value = statement.value.map(self)
        self.out.add(statement)


def _name(node: ir.Expr) -> str:
    return node.name if isinstance(node, (ir.Builtin, ir.Intrinsic)) else ""

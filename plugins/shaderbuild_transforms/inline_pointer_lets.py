"""Replace each let that holds a pointer, a texture or a sampler by what it stands for.

    let p = &a[i + 1];  i = 0;  *p = 2;   ->   let index = i + 1;  i = 0;  a[index] = 2;

The indices are evaluated where the let was, once. The IR has no `&` and no `*`, so nothing is left
to simplify.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import find_statements
from shaderbuild.plugin import Context

_INDIRECT: Final = ir.traits.POINTER_SYMBOL | ir.traits.HANDLE_SYMBOL


def run(module: ir.Module, context: Context) -> None:
    if any(bind.let.traits & _INDIRECT for bind in find_statements(module, ir.Bind)):
        _Inliner(module).run()


@final
class _Inliner(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, _INDIRECT)
        self.places: dict[ir.Expr, ir.Expr] = {}

    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Bind) and statement.let.traits & _INDIRECT:
            self.places[statement.let] = self.out.keep(self.expression(statement.value))
        else:
            self.descend(statement)

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        return self.places.get(node)

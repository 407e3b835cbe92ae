"""Polyfill `workgroupUniformLoad`.

    let v = workgroupUniformLoad(&p)   ->   workgroupBarrier();  let v = p;  workgroupBarrier()

The first barrier makes earlier writes visible, and the second holds later ones back.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import Lowering
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if any(variable.space == "workgroup" for variable in module.variables):
        _Loads(module, ir.traits.WORKGROUP).run()


@final
class _Loads(Lowering):
    def expression(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or node.name != "workgroupUniformLoad":
            return node
        place = node.arguments[0]
        self.out.evaluate(ir.builtin("workgroupBarrier"))
        if isinstance(ir.store_of(place.type), ir.Atomic):
            value = self.out.let("loaded", ir.builtin("atomicLoad", place))
        else:
            value = self.out.let("loaded", ir.Load(place, node.pos))
        self.out.evaluate(ir.builtin("workgroupBarrier"))
        return value

    def statement(self, statement: ir.Stmt) -> None:
        self.descend(statement)
        if isinstance(statement, ir.Evaluate) and isinstance(statement.value, ir.Let):
            self.out.body.pop()

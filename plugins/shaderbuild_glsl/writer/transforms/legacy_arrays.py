"""Copy arrays element by element, in the versions that can neither construct nor assign one.

    let b = a;   ->   float b[4];  for (int i = 0; i < 4; i++) { b[i] = a[i]; }

That goes for a struct that holds an array too. A function that returns either takes a variable to
fill instead. Constant arrays are filled at the start of `main`.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import copy_by_parts, holds_array
from shaderbuild_glsl.writer.rewriting import ElementwiseCopies, at_start
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if target.has("array_values"):
        return
    rewriter, out = _Arrays(target), ir.Writer([])
    for index, variable in enumerate(module.variables):
        first = variable.initializer
        if first is not None and holds_array(variable.store):
            made = variable.remade("private", variable.store, "read_write")
            made.initializer, out.pos = None, variable.pos
            module.variables[index] = rewriter.replaced[variable] = made
            copy_by_parts(out, made, first, _holds_array)
    rewriter.run()
    at_start(target, out)


def _holds_array(value: ir.Expr) -> bool:
    return holds_array(value.type)


@final
class _Arrays(ElementwiseCopies):
    def __init__(self, target: Target) -> None:
        interest = ir.traits.AGGREGATE | ir.traits.GLOBAL | ir.traits.CALL
        super().__init__(target, interest, _holds_array)
        self.results: dict[ir.Function | None, ir.Parameter] = {}

    def begin_function(self, function: ir.Function) -> bool:
        if holds_array(function.result):
            result = ir.Parameter("result", ir.pointer("function", function.result))
            self.results[function] = result
            function.parameters.append(result)
            function.result, function.effects = ir.VOID, True
        elif not function.effects:
            calls = ir.nodes_in(function.body, ir.traits.CALL)
            function.effects = any(isinstance(n, ir.Call) and n.function.effects for n in calls)
        return True

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if not isinstance(node, ir.Call) or not node.function.effects:
            return None
        arguments = self.expressions(node.arguments)
        if node.function in self.results:
            result = self.out.var("returned", node.type)
            self.out.evaluate(ir.Call(node.function, [*arguments, result], node.pos))
            return ir.Load(result)
        made = ir.Call(node.function, arguments, node.pos)
        return made if node.traits & ir.traits.EFFECT else self.out.let("returned", made)

    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Return) and self.function in self.results:
            assert statement.value is not None
            value = self.expression(statement.value)
            copy_by_parts(self.out, self.results[self.function], value, _holds_array)
            self.out.return_()
        else:
            super().statement(statement)

"""Copy arrays element by element, in the versions that can neither construct nor assign one.

    let b = a;   ->   float b[4];  for (int i = 0; i < 4; i++) { b[i] = a[i]; }

That goes for a struct that holds an array too. A function that returns either takes a variable to
fill instead. Constant arrays are filled at the start of `main`.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import holds_array, value_at
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.rewriting import at_start
from shaderbuild_glsl.writer.target import target_of


def run(module: ir.Module, context: Context) -> None:
    target = target_of(module, context)
    if target.has("array_values"):
        return
    rewriter, out = _Arrays(module), ir.Writer([])
    for index, variable in enumerate(module.variables):
        first = variable.initializer
        if first is not None and holds_array(variable.store):
            made = module.variables[index] = variable.remade(
                "private", variable.store, "read_write"
            )
            made.initializer, out.pos = None, variable.pos
            rewriter.replaced[variable] = made
            _copy(out, made, first)
    rewriter.run()
    at_start(target, out)


def _copy(out: ir.Writer, place: ir.Expr, value: ir.Expr) -> None:
    type = value.type
    source = value.place if isinstance(value, ir.Load) else value
    if not holds_array(type):
        out.store(place, value)
    elif isinstance(type, ir.Array) and not isinstance(value, (ir.Constant, ir.Construct, ir.Zero)):
        at, body = out.for_range(0, type.count)
        _copy(body, ir.Index(place, at), value_at(ir.Index(source, at)))
    else:
        for index in range(ir.count_of(type)):
            is_listed = isinstance(value, ir.Construct)
            part = value.operands()[index] if is_listed else value_at(ir.part(source, index))
            _copy(out, ir.part(place, index), part)


@final
class _Arrays(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.AGGREGATE | ir.traits.GLOBAL | ir.traits.CALL)
        self.replaced: dict[ir.Expr, ir.Expr] = {}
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
            return self.replaced.get(node)
        arguments = self.expressions(node.arguments)
        if node.function in self.results:
            result = self.out.var("returned", node.type)
            self.out.evaluate(ir.Call(node.function, [*arguments, result], node.pos))
            return ir.Load(result)
        made = ir.Call(node.function, arguments, node.pos)
        return made if node.traits & ir.traits.EFFECT else self.out.let("returned", made)

    def statement(self, statement: ir.Stmt) -> None:
        out, values = self.out, statement.expressions()
        is_copy = isinstance(statement, (ir.Bind, ir.Declare, ir.Store, ir.Return))
        if not is_copy or not values or not holds_array(values[-1].type):
            self.descend(statement)
            return
        value = self.expression(values[-1])
        place: ir.Expr
        if isinstance(statement, ir.Bind):
            place = out.var(statement.let.name, value.type)
            self.replaced[statement.let] = ir.Load(place)
        elif isinstance(statement, ir.Declare):
            place, statement.value = statement.variable, None
            out.add(statement)
        elif isinstance(statement, ir.Store):
            place = out.keep(self.expression(statement.place))
            if isinstance(value, ir.Load):
                # The copy may change what an index of its source reads.
                value = ir.Load(out.keep(value.place))
        else:
            place = self.results[self.function]
        _copy(out, place, value)
        if isinstance(statement, ir.Return):
            out.return_()

"""Pass the built-in values that a whole workgroup shares as parameters.

`legalize_interface` keeps inputs in private variables. WGSL takes whatever is read from one to
differ between invocations, and so would refuse a barrier under `if workgroup_id.x < count`.

    var<private> workgroup_id;  fn f() { ... workgroup_id ... }   ->   fn f(workgroup_id) { ... }
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context

_UNIFORM: Final = ("workgroup_id", "num_workgroups", "subgroup_size", "num_subgroups")


def run(module: ir.Module, context: Context) -> None:
    entry = module.entry_points[0]
    if module.rules.checked or entry.stage != "compute":
        return
    values: dict[ir.Expr, ir.Expr] = {}
    rest: list[ir.Stmt] = []
    for statement in entry.function.body:
        if isinstance(statement, ir.Store) and _is_uniform_input(statement.value):
            values[statement.place] = statement.value
        else:
            rest.append(statement)
    if values:
        entry.function.body = rest
        module.variables = [each for each in module.variables if each not in values]
        _Threading(module, entry.function, values).run()


def _is_uniform_input(value: ir.Expr) -> bool:
    given = value.operand if isinstance(value, ir.Convert) else value
    return isinstance(given, ir.Parameter) and given.io is not None and given.io.builtin in _UNIFORM


@final
class _Threading(ir.Rewriter):
    """Callees come first, so a call knows what they have come to need."""

    def __init__(
        self, module: ir.Module, entry: ir.Function, values: dict[ir.Expr, ir.Expr]
    ) -> None:
        super().__init__(module, ir.traits.PRIVATE | ir.traits.CALL)
        self.inputs = values
        self.values = {entry: values}

    def _value_of(self, variable: ir.Expr) -> ir.Expr:
        assert self.function is not None and isinstance(variable, ir.Variable)
        values = self.values.setdefault(self.function, {})
        if variable not in values:
            self.function.parameters.append(ir.Parameter(variable.name, variable.store))
            values[variable] = self.function.parameters[-1]
        return values[variable]

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Load) and ir.root_of(node.place) in self.inputs:
            return self.expression(node.place)
        return self._value_of(node) if node in self.inputs else None

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Call) and node.function in self.values:
            more = [self._value_of(variable) for variable in self.values[node.function]]
            return ir.Call(node.function, node.arguments + more, node.pos)
        return node

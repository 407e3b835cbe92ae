"""Give a way out to each loop whose tests never change.

Such a loop ends in its first round or never, which WGSL accepts: it may well not be reached. Once
DXC has folded the tests, its validator refuses a loop with no exit.

    while flag { ... }   ->   var rounds = 0u
                              while flag { rounds++;  if rounds == 0u { break }  ... }
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        _visit(function.body)


def _visit(body: list[ir.Stmt]) -> None:
    for index in range(len(body) - 1, -1, -1):
        statement = body[index]
        if isinstance(statement, ir.Bind) or isinstance(statement, ir.Store):
            continue
        if isinstance(statement, ir.Loop) and _may_be_endless(statement):
            before, inside = ir.Writer([], statement.pos), ir.Writer([], statement.pos)
            rounds = before.var("rounds", ir.U32, 0)
            inside.store(rounds, ir.binary("+", ir.Load(rounds), 1))
            inside.break_unless(ir.binary("!=", ir.Load(rounds), 0))
            statement.body[:0] = inside.body
            body[index:index] = before.body
        for block in statement.blocks():
            _visit(block)


def _may_be_endless(loop: ir.Loop) -> bool:
    tests = loop.expressions()
    if _varies(tests, loop.continuing):
        return False
    if not loop.continuing and loop.body and isinstance(loop.body[-1], ir.Break | ir.Return):
        return False
    inside = ir.statements_in(loop.body + loop.continuing)
    for statement in inside:
        if isinstance(statement, ir.If | ir.Switch) and _jumps(statement):
            tests += statement.expressions()
    return not _varies(tests, inside)


def _jumps(statement: ir.Stmt) -> bool:
    inside = ir.statements_in([statement])
    return any(isinstance(each, ir.Break | ir.Continue | ir.Return) for each in inside)


def _varies(tests: list[ir.Expr], statements: list[ir.Stmt]) -> bool:
    """Whether a test names something that one of the statements may change."""
    changed: set[ir.Expr] = set()
    for statement in statements:
        if isinstance(statement, ir.Store):
            changed.add(ir.root_of(statement.place))
        elif isinstance(statement, ir.Declare):
            changed.add(statement.variable)
        if isinstance(statement, ir.Bind | ir.Evaluate) and isinstance(statement.value, ir.Call):
            changed.update([ir.root_of(argument) for argument in statement.value.arguments])
    for statement in statements:
        if isinstance(statement, ir.Bind) and _depends(statement.value, changed):
            changed.add(statement.let)
    return any(_depends(test, changed) for test in tests)


def _depends(value: ir.Expr, changed: set[ir.Expr]) -> bool:
    if value.traits & (ir.traits.GLOBAL | ir.traits.CALL | ir.traits.EFFECT):
        return True
    return not changed.isdisjoint(ir.nodes_of(value, ir.traits.SYMBOLS))

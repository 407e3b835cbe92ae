"""Give a way out to each loop whose tests never change, or that has none at all.

Such a loop ends in its first round or never, which WGSL accepts: it may well not be reached. Once
DXC has folded the tests, its validator refuses a loop with no exit.

    while flag { ... }   ->   var rounds = 0u
                              while flag { rounds++;  if rounds == 0u { break }  ... }

Nor does a comparison change that holds for every unsigned value, such as `i >= 0u`. A loop that
only DXC's optimiser finds to be endless is left to the compiler's plugin, which tries again.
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
    if not loop.continuing and loop.body and isinstance(loop.body[-1], (ir.Break, ir.Return)):
        return False
    inside = ir.statements_in(loop.body + loop.continuing)
    _leaves(loop.body, True, tests)
    if loop.body and isinstance(loop.body[-1], (ir.Break, ir.Return)):
        # Here a `continue` decides something too, since it has an exit to skip.
        for statement in inside:
            tests += statement.expressions() if isinstance(statement, (ir.If, ir.Switch)) else []
    return not _varies(tests, inside)


def _leaves(body: list[ir.Stmt], breaks: bool, tests: list[ir.Expr]) -> bool:
    """Whether it holds a way out of the loop. Adds the tests on those ways to `tests`.

    `breaks` says that a `break` here is one.
    """
    found = False
    for statement in body:
        inner = breaks and not isinstance(statement, (ir.Loop, ir.Switch))
        if isinstance(statement, ir.Return) or (breaks and isinstance(statement, ir.Break)):
            found = True
        elif True in [_leaves(block, inner, tests) for block in statement.blocks()]:
            found = True
            tests += statement.expressions()
    return found


def _varies(tests: list[ir.Expr], statements: list[ir.Stmt]) -> bool:
    """Whether a test names something that one of the statements may change."""
    changed: set[ir.Expr] = set()
    for statement in statements:
        if isinstance(statement, ir.Store):
            changed.add(ir.root_of(statement.place))
        elif isinstance(statement, ir.Declare):
            changed.add(statement.variable)
        if isinstance(statement, (ir.Bind, ir.Evaluate)) and isinstance(statement.value, ir.Call):
            changed.update([ir.root_of(argument) for argument in statement.value.arguments])
    for statement in statements:
        if isinstance(statement, ir.Bind) and _depends(statement.value, changed):
            changed.add(statement.let)
    return any(_depends(test, changed) for test in tests if not _is_settled(test))


def _is_settled(test: ir.Expr) -> bool:
    while isinstance(test, ir.Unary):
        test = test.operand
    if not isinstance(test, ir.Binary) or ir.scalar_of(test.left.type).kind != "uint":
        return False
    low, high = (test.right, test.left) if test.op in (">=", "<") else (test.left, test.right)
    is_lowest = isinstance(low, ir.Constant) and low.value == 0
    is_highest = isinstance(high, ir.Constant) and high.value == ir.scalar_of(high.type).highest
    return test.op in ("<", "<=", ">", ">=") and (is_lowest or is_highest)


def _depends(value: ir.Expr, changed: set[ir.Expr]) -> bool:
    if value.traits & (ir.traits.GLOBAL | ir.traits.CALL | ir.traits.EFFECT):
        return True
    return not changed.isdisjoint(ir.nodes_of(value, ir.traits.SYMBOLS))

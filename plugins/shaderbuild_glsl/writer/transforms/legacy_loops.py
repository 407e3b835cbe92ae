"""Bring every loop into the one form that ES 100 promises, and WebGL 1 insists on.

That is a `for` whose counter starts at a constant, is compared with one, steps by one, and is not
written in the body. Any other loop runs inside such a loop, with a warning about its bound.

    while c { A }                     ->   for (int i = 0; i < 65535; i++) { if (!c) break; A }
    for (var i = 0; i < n; i++) {A}   ->   for (int i = 0; i < 65535; i++) { if (i >= n) break; A }
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import continues
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.target import target_of

_COMPARISONS: Final = ("<", "<=", ">", ">=", "==", "!=")


def run(module: ir.Module, context: Context) -> None:
    target = target_of(module, context)
    if target.es and target.legacy:
        _Loops(module, context).run()


def _is_constant(node: ir.Expr | None) -> bool:
    return isinstance(node, (ir.Constant, ir.Zero))


def _constant_beside(node: ir.Expr | None, counter: ir.Variable, ops: tuple[str, ...]) -> bool:
    if not isinstance(node, ir.Binary) or node.op not in ops or not _is_constant(node.right):
        return False
    return isinstance(node.left, ir.Load) and node.left.place is counter


def _counter_of(loop: ir.Loop) -> ir.Variable | None:
    """The variable that starts at a constant, steps by one, and is written nowhere else."""
    if len(loop.setup) != 1 or len(loop.continuing) != 1:
        return None
    first, step = loop.setup[0], loop.continuing[0]
    if not isinstance(first, ir.Declare) or not isinstance(step, ir.Store):
        return None
    counter = first.variable
    if counter.store.width != 1 or not _is_constant(first.value) or step.place is not counter:
        return None
    for statement in ir.statements_in(loop.body):
        if isinstance(statement, ir.Store) and statement.place is counter:
            return None
    for node in ir.nodes_in(loop.body, ir.traits.CALL):
        if isinstance(node, ir.Call) and counter in node.arguments:
            return None
    return counter if _constant_beside(step.value, counter, ("+", "-")) else None


@final
class _Loops(ir.Rewriter):
    def __init__(self, module: ir.Module, context: Context) -> None:
        super().__init__(module, 0)
        self.context = context
        self.bound: int = context.options["max_loop_iterations"]

    def statement(self, statement: ir.Stmt) -> None:
        self.descend(statement)
        if not isinstance(statement, ir.Loop):
            return
        loop, counter = statement, _counter_of(statement)
        if counter is not None and _constant_beside(loop.condition, counter, _COMPARISONS):
            return
        message = (
            f"GLSL ES 100 needs a constant bound, so this loop ends after {self.bound} rounds at "
            "most; the option 'max_loop_iterations' sets that"
        )
        self.context.warnings.append(
            ir.diagnostic_at(self.module.sources, "warning", message, loop.pos)
        )
        head = ir.Writer([], loop.pos)
        if counter is not None and _counts_from_zero(loop):
            # The counter stays the loop's own, so that it can still index any array.
            if loop.condition is not None:
                head.break_unless(loop.condition)
            loop.condition = ir.binary("<", ir.Load(counter), self.bound)
            loop.body = head.body + loop.body
            return
        self.out.body.pop()
        self.out.body.extend(loop.setup)
        round, body = self.out.for_range(0, self.bound)
        is_skipped = continues(loop.body)
        if is_skipped and loop.continuing:
            body.if_(ir.binary(">", round, 0)).body.extend(loop.continuing)
        if loop.condition is not None:
            body.break_unless(loop.condition)
        body.body.extend(loop.body if is_skipped else loop.body + loop.continuing)


def _counts_from_zero(loop: ir.Loop) -> bool:
    first, step = loop.setup[0].expressions()[0], loop.continuing[0].expressions()[1]
    if isinstance(first, ir.Constant) and first.value != 0:
        return False
    assert isinstance(step, ir.Binary)
    by_one = step.op == "+" and isinstance(step.right, ir.Constant) and step.right.value == 1
    return by_one and ir.scalar_of(first.type).is_integer

"""Fold each trivial let that is used once into its use.

A let is trivial if it only gives another name to a let, a parameter or a variable's value, or if
it is the condition of the `if` that leaves a loop in the next statement. Generated WGSL is full of
both, and they hide the shape of its loops.

    let x = i;  let more = x < 10;  if !more { break; }   ->   if !(i < 10) { break; }

A variable's value is not moved past anything that could write it, nor into a loop. Any other let
stays, with the name that its author gave it.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import blocks_in, break_guard
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        uses = _trivial_lets(function)
        if uses:
            for node in ir.nodes_in(function.body, ir.traits.LET):
                if isinstance(node, ir.Let) and node in uses:
                    uses[node] += 1
            if 1 in uses.values():
                function.body = _Folder(module, uses).block(function.body)


def _trivial_lets(function: ir.Function) -> dict[ir.Let, int]:
    found: dict[ir.Let, int] = {}
    for block in blocks_in(function.body):
        for index in range(len(block)):
            bind = block[index]
            if not isinstance(bind, ir.Bind) or bind.let.precise or bind.let.relaxed:
                continue
            value = bind.value
            source = value.place if isinstance(value, ir.Load) else value
            if isinstance(source, ir.Symbol) and source.relaxed:
                continue  # The let raises its precision.
            if (
                isinstance(value, (ir.Let, ir.Parameter))
                or (isinstance(value, ir.Load) and isinstance(value.place, ir.Variable))
                or (value.type is ir.BOOL and _is_exit_test(bind, block[index + 1 : index + 2]))
            ):
                found[bind.let] = 0
    return found


def _is_exit_test(bind: ir.Bind, following: list[ir.Stmt]) -> bool:
    if not following or bind.value.traits & ir.traits.EFFECT:
        return False
    guard = break_guard(following[0])
    return (guard.operand if isinstance(guard, ir.Unary) else guard) is bind.let


@final
class _Folder(ir.Rewriter):
    """`copies` can go anywhere. `fresh` values can go only where nothing has been written since."""

    def __init__(self, module: ir.Module, uses: dict[ir.Let, int]) -> None:
        super().__init__(module, ir.traits.LET)
        self.uses = uses
        self.copies: dict[ir.Let, ir.Expr] = {}
        self.fresh: dict[ir.Let, ir.Expr] = {}
        self.folded: set[ir.Let] = set()

    def block(self, body: list[ir.Stmt]) -> list[ir.Stmt]:
        self.fresh.clear()
        result = super().block(body)
        self.fresh.clear()
        return [s for s in result if not isinstance(s, ir.Bind) or s.let not in self.folded]

    def statement(self, statement: ir.Stmt) -> None:
        self.descend(statement)
        if isinstance(statement, ir.Bind) and not statement.value.traits & ir.traits.EFFECT:
            let, value = statement.let, statement.value
            if self.uses.get(let, 0) == 1:
                is_copy = isinstance(value, (ir.Let, ir.Parameter))
                (self.copies if is_copy else self.fresh)[let] = value
        elif not isinstance(statement, ir.Declare):
            self.fresh.clear()

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if not isinstance(node, ir.Let):
            return None
        value = self.copies.get(node) or self.fresh.get(node)
        if value is None:
            return node
        self.folded.add(node)
        return value

"""Fold each trivial let that is used once into its use.

A let is trivial if it only gives another name to a let, a parameter or a variable's value, or if
it is the condition of the `if` that leaves a loop in the next statement. Generated WGSL is full of
both, and they hide the shape of its loops.

    let x = i;  let more = x < 10;  if !more { break; }   ->   if !(i < 10) { break; }

A variable's value is not moved past anything that could write it, nor into a loop. Any other let
stays, with the name that its author gave it.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_transforms.walking.search import blocks_in, break_guard

_LOOKAHEAD: Final = 16


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        uses = _trivial_lets(function)
        if uses:
            for node in ir.nodes_in(function.body, ir.traits.LET):
                if node in uses:
                    uses[node] += 1
            if 1 in uses.values():
                function.body = _Folder(module, uses).block(function.body)


def _trivial_lets(function: ir.Function) -> dict[ir.Expr, int]:
    found: dict[ir.Expr, int] = {}
    for block in blocks_in(function.body):
        for index in range(len(block)):
            statement = block[index]
            if isinstance(statement, ir.Bind) and _is_trivial(statement, block, index + 1):
                found[statement.let] = 0
    return found


def _is_trivial(bind: ir.Bind, block: list[ir.Stmt], following: int) -> bool:
    let, value = bind.let, bind.value
    if isinstance(value, (ir.Let, ir.Parameter)):
        trivial = True
    elif isinstance(value, ir.Load) and isinstance(value.place, ir.Variable):
        trivial = _is_used_before_a_write(let, block, following)
    elif let.type is ir.BOOL and following < len(block) and not value.traits & ir.traits.EFFECT:
        guard = break_guard(block[following])
        trivial = (guard.operand if isinstance(guard, ir.Unary) else guard) is let
    else:
        return False
    return trivial and not let.precise and not let.relaxed


def _is_used_before_a_write(let: ir.Let, block: list[ir.Stmt], start: int) -> bool:
    for statement in block[start : start + _LOOKAHEAD]:
        if isinstance(statement, ir.Loop):
            return False
        effects = 0
        for root in statement.expressions():
            if let in ir.nodes_of(root, ir.traits.LET):
                return True
            effects |= root.traits & ir.traits.EFFECT
        if effects or not isinstance(statement, (ir.Bind, ir.Declare)):
            return False
    return False


@final
class _Folder(ir.Rewriter):
    """Judges each let again, since a copy of a folded let may have become a variable's value."""

    def __init__(self, module: ir.Module, uses: dict[ir.Expr, int]) -> None:
        super().__init__(module, ir.traits.LET)
        self.uses = uses
        self.folded: dict[ir.Expr, ir.Expr] = {}

    def block(self, body: list[ir.Stmt]) -> list[ir.Stmt]:
        outer = self.out.body
        result: list[ir.Stmt] = []
        self.out.body = result
        for index, statement in enumerate(body):
            self.descend(statement)
            if isinstance(statement, ir.Bind) and self.uses.get(statement.let) == 1:
                if _is_trivial(statement, body, index + 1):
                    self.folded[statement.let] = statement.value
                    result.pop()
        self.out.body = outer
        return result

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        return self.folded.get(node)

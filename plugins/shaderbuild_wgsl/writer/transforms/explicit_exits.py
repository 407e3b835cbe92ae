"""Satisfy WGSL's behaviour analysis, which knows nothing of unreachable code.

A function with a result gets a last `return` if it seems to run off its end. A loop with no way out
gets the condition `true`.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if module.rules.checked:
        return
    for function in module.functions:
        if _outcomes(function.body) & _NEXT and function.result is not ir.VOID:
            function.body.append(ir.Return(ir.Zero(function.result)))


_NEXT: Final = 1
_BREAK: Final = 2
_CONTINUE: Final = 4
_RETURN: Final = 8


def _outcomes(body: list[ir.Stmt]) -> int:
    """The ways in which a block can end. Its endless loops are fixed on the way."""
    outcomes = _NEXT
    for statement in body:
        own = _outcomes_of(statement)
        if outcomes & _NEXT:
            outcomes = outcomes & ~_NEXT | own
    return outcomes


def _outcomes_of(statement: ir.Stmt) -> int:
    if isinstance(statement, ir.Return):
        return _RETURN
    if isinstance(statement, ir.Break):
        return _BREAK
    if isinstance(statement, ir.Continue):
        return _CONTINUE
    if isinstance(statement, ir.Loop):
        _outcomes(statement.setup)
        _outcomes(statement.continuing)
        inner = _outcomes(statement.body)
        tested = statement.break_if is not None and inner & (_NEXT | _CONTINUE) != 0
        if statement.condition is None and not tested and not inner & (_BREAK | _RETURN):
            statement.condition = ir.constant(ir.BOOL, True)
        ends = statement.condition is not None or statement.break_if is not None or inner & _BREAK
        return inner & _RETURN | (_NEXT if ends else 0)
    outcomes = 0
    for block in statement.blocks():
        outcomes |= _outcomes(block)
    if isinstance(statement, ir.Switch) and outcomes & _BREAK:
        return outcomes & ~_BREAK | _NEXT
    return outcomes or _NEXT

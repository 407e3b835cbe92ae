"""Move a critical section's bounds to where GLSL allows them: in `main`, outside any branch.

    void f() { begin(); ...; end(); }   ->   void main() { begin(); f(); end(); }

A section that covers more is slower, and never wrong.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import blocks_in
from shaderbuild_glsl.writer.target import Target

_BOUNDS = ("beginInvocationInterlockARB", "endInvocationInterlockARB")


def run(module: ir.Module, target: Target) -> None:
    entry = module.entry_points[0]
    if "interlock" not in entry.modes:
        return
    blocks = [block for function in module.functions for block in blocks_in(function.body)]
    found = [each for body in blocks for each in body if _bound(each)]
    main = entry.function.body
    if not found or (len(found) == 2 and [_bound(s) for s in main if _bound(s)] == list(_BOUNDS)):
        return
    for body in blocks:
        body[:] = [each for each in body if not _bound(each)]
    begin, end = [ir.Intrinsic(name, ir.VOID, [], ir.traits.EFFECT) for name in _BOUNDS]
    main[:] = [ir.Evaluate(begin), *main, ir.Evaluate(end)]


def _bound(statement: ir.Stmt) -> str:
    if isinstance(statement, ir.Evaluate) and isinstance(statement.value, ir.Intrinsic):
        return statement.value.name if statement.value.name in _BOUNDS else ""
    return ""

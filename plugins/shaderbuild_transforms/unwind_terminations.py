"""Leave every caller after `terminateInvocation`, for a target whose `discard` only demotes.

`legalize_builtins` returns from the one function. Its callers would run on, and a loop that only
the termination ends would never end.

    terminateInvocation();   ->   terminated = true;  terminateInvocation();
    loop { cut(); }               loop { cut(); if terminated { return; } }
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if (
        context.reflection["stage"] != "fragment"
        or not ir.module_traits(module) & ir.traits.EXTENDED
    ):
        return
    unwinding, has_loop, is_needed = _Unwinding(module), False, False
    for function in module.functions:
        for statement in ir.statements_in(function.body):
            if isinstance(statement, ir.Loop):
                has_loop = True
                is_needed = is_needed or unwinding.ends_in(statement.continuing)
            elif unwinding.may_end(statement):
                unwinding.ending.add(function)
                is_needed = is_needed or isinstance(_effect_of(statement), ir.Call)
    if has_loop and is_needed:
        unwinding.flag.initializer = ir.constant(ir.BOOL, False)
        module.variables.append(unwinding.flag)
        unwinding.run()


def _effect_of(statement: ir.Stmt) -> ir.Expr | None:
    return statement.value if isinstance(statement, (ir.Bind, ir.Evaluate)) else None


@final
class _Unwinding(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, 0)
        self.flag = ir.Variable("terminated", "private", ir.BOOL)
        self.ending: set[ir.Function] = set()
        self.in_continuing: set[ir.Stmt] = set()

    def may_end(self, statement: ir.Stmt) -> bool:
        effect = _effect_of(statement)
        if isinstance(effect, ir.Call):
            return effect.function in self.ending
        return isinstance(effect, ir.Builtin) and effect.name == "terminateInvocation"

    def ends_in(self, body: list[ir.Stmt]) -> bool:
        return any(self.may_end(each) for each in ir.statements_in(body))

    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Loop) and self.ends_in(statement.continuing):
            # Nothing can return from there, so the next round does.
            self.in_continuing.update(ir.statements_in(statement.continuing))
            head = ir.Writer([], statement.pos)
            if statement not in self.in_continuing:
                self._leave_function(head)
            statement.body[:0] = head.body
        is_call = isinstance(_effect_of(statement), ir.Call)
        if self.may_end(statement) and not is_call:
            self.out.store(self.flag, True)
        self.descend(statement)
        if self.may_end(statement) and is_call and statement not in self.in_continuing:
            self._leave_function(self.out)

    def _leave_function(self, out: ir.Writer) -> None:
        assert self.function is not None
        result = self.function.result
        out.if_(ir.Load(self.flag)).return_(None if result is ir.VOID else ir.Zero(result))

"""Bring every loop into the form of a C `for` statement.

Afterwards a loop has no `break_if`. Its `setup` is at most one declaration of a scalar or a vector.
Its `continuing` is at most three stores or calls, which name nothing that the body declares.

Any other `continuing` goes to the end of the body. If a `continue` would skip it there, it goes to
the start of the next round instead:

    loop { A; continuing { B; break if c; } }   ->   var started = false;
                                                     for (;; started = true) {
                                                       if started { B; if c { break; } }
                                                       A;
                                                     }

What it uses of the body's declarations is then held in variables outside the loop. It is never
copied to each `continue`: invocations must meet again before a barrier or a derivative in it.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import continues, declared_by, ends_in_jump, replace_statements
from shaderbuild.plugin import Context

_MAX_UPDATES: Final = 3


def run(module: ir.Module, context: Context) -> None:
    replace_statements(module, ir.Loop, _lower)


def _lower(out: ir.Writer, loop: ir.Loop) -> None:
    _lower_setup(loop, out)
    _lower_continuing(loop, out)
    out.add(loop)


def _lower_setup(loop: ir.Loop, ahead: ir.Writer) -> None:
    if not loop.setup:
        return
    last = loop.setup[-1]
    stays = isinstance(last, ir.Declare) and last.value is not None and last.value.type.width > 0
    ahead.body.extend(loop.setup[:-1] if stays else loop.setup)
    loop.setup = [last] if stays else []


def _lower_continuing(loop: ir.Loop, ahead: ir.Writer) -> None:
    tail = loop.continuing
    if loop.break_if is not None:
        ir.Writer(tail, loop.break_if.pos).if_(loop.break_if).add(ir.Break(loop.break_if.pos))
        loop.break_if = None
    if not tail:
        return
    fits = len(tail) <= _MAX_UPDATES and all(isinstance(s, (ir.Store, ir.Evaluate)) for s in tail)
    used = set(ir.nodes_in(tail, ir.traits.LET | ir.traits.LOCAL))
    reaches_in = any(declared_by(statement) in used for statement in loop.body)
    if fits and not reaches_in:
        return
    if not continues(loop.body):
        if not ends_in_jump(loop.body):
            loop.body.extend(tail)
        loop.continuing = []
        return
    if reaches_in:
        _carry(loop, used, ahead)
    if not fits:
        _move_to_next_round(loop, ahead)


def _carry(loop: ir.Loop, used: set[ir.Expr], ahead: ir.Writer) -> None:
    cloner, out = ir.Cloner(), ir.Writer([])
    for statement in loop.body:
        out.pos = statement.pos
        if isinstance(statement, ir.Declare) and statement.variable in used:
            ahead.add(ir.Declare(statement.variable, None, statement.pos))
            value = statement.value
            if value is not None:
                # An array or a struct may be written out only in a declaration.
                named = value.type.traits & ir.traits.AGGREGATE and not isinstance(value, ir.Zero)
                out.store(statement.variable, out.let("first", value) if named else value)
            continue
        out.add(statement)
        if isinstance(statement, ir.Bind) and statement.let in used:
            carried = ahead.var("last_" + statement.let.name, statement.let.type)
            out.store(carried, statement.let)
            cloner.symbols[statement.let] = ir.Load(carried)
    loop.body = out.body
    loop.continuing = cloner.block(loop.continuing)


def _move_to_next_round(loop: ir.Loop, ahead: ir.Writer) -> None:
    started = ahead.var("started", ir.BOOL, False)
    head, update = ir.Writer([], loop.pos), ir.Writer([], loop.pos)
    head.if_(ir.Load(started)).body.extend(loop.continuing)
    if loop.condition is not None:
        head.break_unless(loop.condition)
    update.store(started, True)
    loop.condition, loop.body, loop.continuing = None, head.body + loop.body, update.body

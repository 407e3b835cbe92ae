"""Take each `continue` out of the `switch` statements around it.

Some compilers refuse one there, and some drivers take it for a `break`.

    switch x { case 0: { continue; } ... }   ->   var skip = false;
                                                  switch x { case 0: { skip = true; break; } ... }
                                                  if skip { continue; }

Where nothing follows the switch in its loop, `continue` simply becomes `break`.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import continues, find_statements
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    for loop in find_statements(module, ir.Loop):
        if continues(loop.body):
            _lower(loop.body, True)


def _lower(block: list[ir.Stmt], ends_loop: bool) -> None:
    """`block` is in a loop and in no switch."""
    out = ir.Writer([])
    for statement in block:
        is_last = ends_loop and statement is block[-1]
        if isinstance(statement, ir.Switch) and continues([statement]):
            out.pos = statement.pos
            simple = is_last and not _has_inner_switch(statement)
            flag = None if simple else out.var("skip", ir.BOOL, False)
            out.add(statement)
            for case in statement.cases:
                _leave(case.body, flag)
            if flag is not None and not is_last:
                out.if_(ir.Load(flag)).add(ir.Continue(statement.pos))
            continue
        if isinstance(statement, (ir.If, ir.Block)):
            for inner in statement.blocks():
                _lower(inner, is_last)
        out.add(statement)
    block[:] = out.body


def _has_inner_switch(switch: ir.Switch) -> bool:
    return any(isinstance(each, ir.Switch) for each in ir.statements_in([switch])[1:])


def _leave(block: list[ir.Stmt], flag: ir.Variable | None) -> None:
    """Make each Continue in a case's block break out of the switch."""
    out = ir.Writer([])
    for statement in block:
        out.pos = statement.pos
        if isinstance(statement, ir.Continue):
            if flag is not None:
                out.store(flag, True)
            out.add(ir.Break(statement.pos))
            continue
        out.add(statement)
        if not isinstance(statement, ir.Loop) and continues([statement]):
            for inner in statement.blocks():
                _leave(inner, flag)
            if isinstance(statement, ir.Switch) and flag is not None:
                out.if_(ir.Load(flag)).add(ir.Break(statement.pos))
    block[:] = out.body

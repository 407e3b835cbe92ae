"""Find the functions that need a graph. In most shaders none does.

A call that every invocation reaches, in its function's outermost block and ahead of any early
return, is as uniform as the function's start. If all calls with a requirement are such, nothing
fails.
"""

from __future__ import annotations

from shaderbuild_wgsl.reader import syntax
from shaderbuild_wgsl.reader.uniformity import rules


def functions_to_analyse(unit: syntax.Unit, text: str) -> list[syntax.Function]:
    """Callees first. `text` is the source."""
    requiring: set[syntax.Function] = set()
    doubtful = False
    for function in unit.functions:
        calls = [call for call in function.restricted if rules.required_scope(call)]
        if any(call.callee.word.text in rules.UNIFORM_ARGUMENT for call in calls):
            doubtful = True
        calls += [call for call in function.calls if call.function in requiring]
        if calls:
            requiring.add(function)
            doubtful = doubtful or not _always_reached(function.body, calls, text)
    if not doubtful:
        return []
    for function in reversed(unit.functions):
        if function in requiring:
            requiring.update([call.function for call in function.calls if call.function])
    return [function for function in unit.functions if function in requiring]


def _always_reached(body: syntax.Block, calls: list[syntax.Call], text: str) -> bool:
    """True only if it is so. It looks at no expression: it goes by positions in the text."""
    waiting = sorted([call.pos for call in calls], reverse=True)
    start = body.pos
    for statement in body.statements:
        end = _end_of_blocks(statement)
        if end < 0:
            continue
        if not _pass_straight_code(waiting, start, statement.pos, text):
            return False
        if not waiting:
            return True
        if waiting[-1] < end or statement.behaviour != syntax.NEXT:
            return False
        start = end
    return _pass_straight_code(waiting, start, body.end, text)


def _pass_straight_code(waiting: list[int], start: int, end: int, text: str) -> bool:
    """Drop the calls before `end`. False if one may be on the right of a short circuit."""
    last = start
    while waiting and waiting[-1] < end:
        last = waiting.pop()
    return text.find("&&", start, last) < 0 and text.find("||", start, last) < 0


def _end_of_blocks(statement: syntax.Statement) -> int:
    """Where a statement's last block closes, or -1 if it has none."""
    if isinstance(statement, syntax.If):
        return (statement.otherwise or statement.clauses[-1].body).end
    if isinstance(statement, syntax.For):
        return statement.body.end
    if isinstance(statement, syntax.Loop):
        return max(statement.body.end, (statement.continuing or statement.body).end)
    if isinstance(statement, syntax.Switch):
        return statement.cases[-1].body.end
    return statement.end if isinstance(statement, syntax.Block) else -1

"""Turn each `switch` into a chain of `if`s, in the versions that have none.

    switch x { case 1, 2: { A } default: { B } }   ->   if x == 1 || x == 2 { A } else { B }

If a case leaves early, the chain goes in a loop that runs once, for `break` to leave.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import replace_statements
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if target.legacy:
        replace_statements(module, ir.Switch, _lower)


def _breaks(body: list[ir.Stmt]) -> bool:
    for statement in body:
        if isinstance(statement, ir.Break):
            return True
        if isinstance(statement, (ir.If, ir.Block)) and any(_breaks(b) for b in statement.blocks()):
            return True
    return False


def _lower(out: ir.Writer, statement: ir.Switch) -> None:
    selector = out.keep(statement.selector, "selector")
    branches: list[ir.Branch] = []
    otherwise: list[ir.Stmt] = []
    for case in statement.cases:
        if case.body and isinstance(case.body[-1], ir.Break):
            case.body.pop()
        if case.is_default:
            otherwise = case.body
        else:
            branches.append(ir.Branch(_is_one_of(selector, case.values), case.body))
    if any(_breaks(case.body) for case in statement.cases):
        out = out.for_range(0, 1)[1]
    out.add(ir.If(branches, otherwise, out.pos) if branches else ir.Block(otherwise, out.pos))


def _is_one_of(selector: ir.Expr, values: list[int]) -> ir.Expr:
    """A balanced tree, since a case can have any number of values."""
    if len(values) == 1:
        return ir.binary("==", selector, values[0])
    half = (len(values) + 1) // 2
    return ir.binary("||", _is_one_of(selector, values[:half]), _is_one_of(selector, values[half:]))

"""Turn a `loop` that starts by testing whether to leave into a `for` or a `while`.

    var i = 0;
    loop { if i >= n { break; } ...; continuing { i++; } }   ->   for (var i = 0; i < n; i++) {...}

People read that form more easily, compilers unroll it, and GLSL ES 1.00 allows no other. A last
statement that steps the tested variable becomes the update, unless a `continue` could skip it. A
declaration just ahead of the loop moves into it if the update writes it and nothing later uses it.
"""

from __future__ import annotations

from collections import Counter

from shaderbuild import ir
from shaderbuild.lowering import blocks_in, break_guard, continues, declared_by
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        uses: dict[ir.Expr, int] | None = None
        for block in blocks_in(function.body):
            moved: set[ir.Stmt] = set()
            for index, loop in enumerate(block):
                if not isinstance(loop, ir.Loop) or not _take_condition(loop):
                    continue
                _take_update(loop)
                first = block[index - 1] if index > 0 and not loop.setup else None
                if isinstance(first, ir.Declare) and _is_updated(first.variable, loop):
                    uses = uses or _count_uses(function.body)
                    if _count_uses([loop])[first.variable] == uses[first.variable]:
                        loop.setup.append(first)
                        moved.add(first)
            if moved:
                block[:] = [statement for statement in block if statement not in moved]


def _take_condition(loop: ir.Loop) -> bool:
    if loop.condition is not None or not loop.body:
        return False
    loop.condition = break_guard(loop.body[0])
    if loop.condition is None:
        return False
    del loop.body[0]
    return True


def _take_update(loop: ir.Loop) -> None:
    if loop.continuing or loop.break_if is not None or not loop.body or loop.condition is None:
        return
    last = loop.body[-1]
    if not isinstance(last, ir.Store) or not isinstance(last.place, ir.Variable):
        return
    if last.place not in ir.nodes_of(loop.condition, ir.traits.LOCAL) or continues(loop.body):
        return
    used = set(ir.nodes_of(last.value, ir.traits.LET | ir.traits.LOCAL))
    if not any(declared_by(statement) in used for statement in loop.body):
        loop.continuing.append(loop.body.pop())


def _is_updated(variable: ir.Variable, loop: ir.Loop) -> bool:
    return any(isinstance(each, ir.Store) and each.place is variable for each in loop.continuing)


def _count_uses(body: list[ir.Stmt]) -> Counter[ir.Expr]:
    return Counter(ir.nodes_in(body, ir.traits.LOCAL))

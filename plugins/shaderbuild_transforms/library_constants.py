"""Declare a library's constants, and each override that has a value, whether they are used or not.

    const scale = 2.0;  override count = 3u;   ->   const float scale = 2.0;  const uint count = 3u;

An array or a struct that a function uses is left to `promote_initializers`.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import find_nodes
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if not module.library:
        return
    used = {each.name for each in find_nodes(module, ir.Constant, ir.traits.AGGREGATE)}
    constants = [each for each in module.constants if each.name not in used]
    for override in module.overrides:
        is_kept = context.options["keep_overrides"] and override not in context.overrides
        if override.id >= 0 and not is_kept:
            constants += _value_of(override, context)
    module.variables[:0] = [_declared(each) for each in constants]


def _value_of(override: ir.Override, context: Context) -> list[ir.Constant]:
    try:
        value = ir.evaluate(override, context.overrides)
    except ir.EvaluationError:
        return []
    return [ir.Constant(override.type, value, override.pos, override.name)]


def _declared(constant: ir.Constant) -> ir.Variable:
    variable = ir.Variable(constant.name, "private", constant.type, "read", constant.pos)
    variable.initializer = ir.Constant(constant.type, constant.value, constant.pos)
    variable.constant = constant
    return variable

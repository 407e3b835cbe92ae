"""With `zero_variables`, start each variable that has no first value at zero.

That is the local, private and workgroup ones, and the stage's own outputs. WGSL's have one already.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import find_statements
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if not target.options["zero_variables"]:
        return
    stage = target.stage
    spaces = ["private", "workgroup"] if stage == "compute" else ["private"]
    for variable in module.variables:
        is_own = variable.io is None or not variable.io.builtin
        is_output = variable.space == "output" and is_own and stage not in ("tess_control", "mesh")
        if variable.initializer is None and (variable.space in spaces or is_output):
            variable.initializer = _zero(variable)
    for statement in find_statements(module, ir.Declare):
        statement.value = statement.value or _zero(statement.variable)


def _zero(variable: ir.Variable) -> ir.Expr | None:
    is_data = not isinstance(ir.innermost(variable.store), ir.Opaque)
    return ir.Zero(variable.store, variable.pos) if is_data else None

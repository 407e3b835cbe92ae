"""Take out of a wide module's interface what `narrow_interface` could not pass on as a value.

    helper_invocation   ->   IsHelperLane(), at each load, since a `discard` changes it

An input with a value for each vertex becomes private, for `per_vertex_inputs` to fill.

With the option `vulkan`, even a point size of 1 is kept, since Vulkan may want one.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.requirements import require_model
from shaderbuild_hlsl.lowering.walk import Lowering


def run(module: ir.Module, context: Context) -> None:
    if not module.wide or not module.entry_points:
        return
    if context.options["vulkan"]:
        context.notes.setdefault("writes", set()).add("point_size")
    for variable in module.variables.copy():
        io = variable.io
        if variable.space != "input" or io is None:
            continue
        if io.builtin == "helper_invocation":
            require_model(context, "6.6")
            module.variables.remove(variable)
            _Helper(module, variable).run()
        elif not io.builtin and _is_per_vertex(variable):
            private = ir.Variable(variable.name, "private", variable.store, pos=variable.pos)
            private.notes["per_vertex"] = io
            module.variables[module.variables.index(variable)] = private
            ir.substitute(module, {variable: private})


def _is_per_vertex(variable: ir.Variable) -> bool:
    if not 0 < ir.count_of(variable.store) <= 3 or not isinstance(variable.store, ir.Array):
        return False
    block = ir.innermost(variable.store)
    return "per_vertex" in variable.marks or (
        isinstance(block, ir.Struct) and all("per_vertex" in each.marks for each in block.members)
    )


@final
class _Helper(Lowering):
    def __init__(self, module: ir.Module, variable: ir.Variable) -> None:
        super().__init__(module, ir.traits.OTHER_SPACE)
        self.variable = variable

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Load) and node.place is self.variable:
            return ir.Intrinsic("IsHelperLane", ir.BOOL, [], ir.traits.READS, False, node.pos)
        if node is self.variable:
            raise self.module.error("HLSL can only load `helper_invocation`", self.out.pos)
        return None

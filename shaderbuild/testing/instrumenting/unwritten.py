"""Make a hazard of each variable that starts with no value, as only those outside WGSL can.

It starts as zero, or as the fill if it is poisoned. Copying such a value does no harm, and
compilers do so often, so there is no flag: it counts only if the fill reaches an output.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.testing.instrumenting.hazards import Hazards

_UNSET = "'{}' is read before it is written"
_STARTS = {
    "private": _UNSET,
    "workgroup": _UNSET,
    "output": "the output '{}' is not written, or only in part",
}


def find_unwritten(hazards: Hazards) -> None:
    module = hazards.buffer.module
    if module.guarded:
        return
    _Locals(hazards).run()
    head = ir.Writer([])
    unset = [e for e in module.variables if e.space in _STARTS and e.initializer is None]
    shared = [each for each in unset if each.space == "workgroup"]
    first = head.if_(ir.binary("==", _invocation_index(module), 0)) if shared else head
    for variable in unset:
        out = first if variable in shared else head
        name = variable.name or (variable.io.builtin if variable.io else "")
        poisoned = hazards.add(out, _STARTS[variable.space].format(name), variable.pos, None)
        if variable not in shared:
            out.store(variable, ir.Zero(variable.store))
        hazards.overwrite(out.if_(poisoned), variable)
    for variable in shared:
        variable.initializer = ir.Zero(variable.store)
    if shared:
        head.evaluate(ir.builtin("workgroupBarrier"))
    module.entry_points[0].function.body[:0] = head.body


def _invocation_index(module: ir.Module) -> ir.Expr:
    builtin = "local_invocation_index"
    for variable in module.variables:
        if variable.io and variable.io.builtin == builtin:
            return ir.Load(variable)
    variable = ir.Variable(builtin, "input", ir.U32, "read")
    variable.io = ir.Interface(builtin=builtin)
    module.variables.append(variable)
    return ir.Load(variable)


class _Locals(ir.Rewriter):
    def __init__(self, hazards: Hazards) -> None:
        module = hazards.buffer.module
        super().__init__(module, ir.traits.ALL if module._undefined else 0)
        self._hazards = hazards

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if node not in self.module._undefined or self.function is None:
            return None
        poisoned = self._hazards.add(self.out, "a value is used before it is written", -1, None)
        return self._hazards.poison(self.out, node, poisoned)

    def statement(self, statement: ir.Stmt) -> None:
        self.descend(statement)
        if isinstance(statement, ir.Declare) and statement.value is None:
            variable = statement.variable
            if isinstance(variable.store, ir.Opaque):
                return
            poisoned = self._hazards.add(self.out, _UNSET.format(variable.name), variable.pos, None)
            statement.value = ir.Zero(variable.store)
            self._hazards.overwrite(self.out.if_(poisoned), variable)

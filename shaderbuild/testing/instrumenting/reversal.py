"""Number a dispatch's invocations backwards, where the setting `REVERSED` is not 0.

A shader that has no race gives the same result in either order. A device that runs its invocations
in one fixed order would hide a race from any number of repeated runs.

    workgroup_id   ->   select(workgroup_id, workgroups - 1 - workgroup_id, reversed)

A setting above 1 also rotates the numbers, so that another invocation comes last.
Within a workgroup the order stays if the shader uses subgroups, whose lanes follow it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from shaderbuild import ir
from shaderbuild.testing.instrumenting.debug_buffer import DebugBuffer

REVERSED = "reversed"
WORKGROUPS = ("workgroups_x", "workgroups_y", "workgroups_z")
"""The settings that hold the size of the dispatch."""

_IDS = {
    "workgroup_id": (True, False),
    "workgroup_index": (True, False),
    "global_invocation_id": (True, True),
    "global_invocation_index": (True, True),
    "local_invocation_id": (False, True),
    "local_invocation_index": (False, True),
}
"""Whether each counts workgroups, and whether it counts the invocations within one."""


def reverse_invocations(buffer: DebugBuffer, size: Sequence[int], has_subgroups: bool) -> None:
    """`size` is the workgroup's."""
    module = buffer.module
    function, head = module.entry_points[0].function, ir.Writer([])
    names = [each.io.builtin for each in _inputs(module) if each.io]
    if has_subgroups and "global_invocation_index" in names:
        return  # It does not come apart into a workgroup and an invocation by one division.

    def backwards(number: ir.Expr, count: ir.Expr) -> ir.Expr:
        last = ir.binary("+", ir.binary("-", count, 2), buffer.setting(REVERSED))
        return ir.binary("%", ir.binary("-", last, number), count)

    def turned(value: ir.Expr, io: ir.Interface | None) -> ir.Expr:
        type = value.type
        if io is None and isinstance(type, ir.Struct):
            parts = [turned(ir.Field(value, n), each.io) for n, each in enumerate(type.members)]
            return ir.Construct(type, parts)
        if io is None or io.builtin not in _IDS:
            return value
        counts_groups, counts_invocations = _IDS[io.builtin]
        groups = _extent(
            [buffer.setting(e) if counts_groups else ir.u32(1) for e in WORKGROUPS], type
        )
        within = _extent([ir.u32(each if counts_invocations else 1) for each in size], type)
        id = ir.convert(value, ir.U32)
        group, local = ir.binary("/", id, within), ir.binary("%", id, within)
        group = backwards(group, groups)
        if not has_subgroups:
            local = backwards(local, within)
        other = ir.binary("+", ir.binary("*", group, within), local)
        chosen = ir.builtin("select", id, other, ir.binary("!=", buffer.setting(REVERSED), 0))
        return ir.convert(chosen, ir.scalar_of(type))

    stand_ins: dict[ir.Expr, ir.Expr] = {
        each: head.let(each.name, turned(each, each.io)) for each in function.parameters
    }
    for variable in module.variables.copy():
        if variable.space == "input" and variable.io and variable.io.builtin in _IDS:
            stand_ins[variable] = own = ir.Variable(variable.name, "private", variable.store)
            module.variables.append(own)
            head.store(own, turned(ir.Load(variable), variable.io))
    ir.substitute(module, stand_ins)
    function.body[:0] = head.body


def _inputs(module: ir.Module) -> list[ir.Parameter | ir.Member | ir.Variable]:
    parameters = module.entry_points[0].function.parameters
    members = [
        e for each in parameters if isinstance(each.type, ir.Struct) for e in each.type.members
    ]
    return [*parameters, *members, *module.variables]


def _extent(axes: list[ir.Expr], type: ir.Type) -> ir.Expr:
    """For a linear index, it is the product of the axes."""
    if type.width == 1:
        return reduce(lambda left, right: ir.binary("*", left, right), axes)
    return ir.Construct(ir.vector(ir.U32, type.width), axes[: type.width])

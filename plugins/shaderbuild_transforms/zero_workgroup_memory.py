"""Zero workgroup memory at the start of the entry point, since only WGSL promises that it is.

The invocations share the work, each taking the elements at its own index. Arrays with the same
number of elements share a loop, and nested arrays count as one.

    if index == 0u { total = 0u; }
    for (var i = index; i < 1024u; i += 64u) { tile[i / 32u][i % 32u] = 0.0; }
    workgroupBarrier();

The entry point gains a `local_invocation_index` parameter if it has none. Every store is of a value
with no array in it, or an `atomicStore`. The variables lose their initializers.
"""

from __future__ import annotations

import math
from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import count_members
from shaderbuild.plugin import Context

# More than any device can hold. Nested structs can double the count with each line of source.
_MAX_MEMBERS: Final = 65_536


def run(module: ir.Module, context: Context) -> None:
    groups: dict[tuple[ir.Override | None, int], list[_Part]] = {}
    for variable in module.variables:
        if variable.space == "workgroup" and isinstance(variable.initializer, ir.Zero):
            variable.initializer = None
            _check_size(module, variable)
            parts: list[_Part] = []
            _gather(variable, variable.store, [], [], parts)
            for part in parts:
                groups.setdefault((part.length, math.prod(part.counts)), []).append(part)
    if not groups or module.library:
        return
    entry = module.entry_points[0]
    index = _invocation_index(entry.function)
    invocations = _total(entry.workgroup_size)
    out = ir.Writer([], entry.function.pos)
    for (length, count), parts in groups.items():
        total = _total([ir.u32(count)] if length is None else [length, ir.u32(count)])
        element, body = _share(out, index, total, invocations)
        for part in parts:
            part.zero(body, element)
    out.evaluate(ir.builtin("workgroupBarrier"))
    entry.function.body[:0] = out.body
    entry.function.effects = True


def _check_size(module: ir.Module, variable: ir.Variable) -> None:
    if count_members(variable.store, {}) > _MAX_MEMBERS:
        message = f"the type of '{variable.name}' has over {_MAX_MEMBERS} members to zero"
        raise module.error(message + ", counting those of nested structs", variable.pos)


@final
class _Part:
    """The places of one path through a variable: a member's index, or -1 for each array element.

    `counts` are the arrays' lengths. The outermost may be the override `length`, and counts as 1.
    """

    def __init__(self, variable: ir.Variable, path: list[int], counts: list[int]) -> None:
        self.variable = variable
        self.path = path
        self.counts = counts
        store = variable.store
        self.length = store.length if isinstance(store, ir.Array) else None

    def zero(self, out: ir.Writer, element: ir.Expr) -> None:
        place: ir.Expr = self.variable
        depth = 0
        for step in self.path:
            if step >= 0:
                place = ir.Field(place, step)
                continue
            inner = math.prod(self.counts[depth + 1 :])
            index = element if inner == 1 else ir.binary("/", element, inner)
            place = ir.Index(place, ir.binary("%", index, self.counts[depth]) if depth else index)
            depth += 1
        store = ir.store_of(place.type)
        if isinstance(store, ir.Atomic):
            out.evaluate(ir.builtin("atomicStore", place, ir.constant(store.element, 0)))
        else:
            out.store(place, ir.Zero(store))


def _gather(
    variable: ir.Variable, type: ir.Type, path: list[int], counts: list[int], parts: list[_Part]
) -> None:
    if isinstance(type, ir.Array):
        _gather(variable, type.element, [*path, -1], [*counts, type.count or 1], parts)
    elif isinstance(type, ir.Struct) and not _is_plain(type):
        for index, member in enumerate(type.members):
            _gather(variable, member.type, [*path, index], counts, parts)
    else:
        parts.append(_Part(variable, path, counts))


def _is_plain(type: ir.Type) -> bool:
    if isinstance(type, ir.Struct):
        return all(_is_plain(member.type) for member in type.members)
    return not isinstance(type, (ir.Array, ir.Atomic))


def _total(factors: list[ir.Expr]) -> ir.Expr:
    """The product, as u32, of constants and expressions over overrides."""
    fixed = math.prod([each.value for each in factors if isinstance(each, ir.Constant)])
    rest = [ir.convert(each, ir.U32) for each in factors if not isinstance(each, ir.Constant)]
    if fixed != 1 or not rest:
        rest.append(ir.constant(ir.U32, fixed))
    total = rest[0]
    for factor in rest[1:]:
        total = ir.binary("*", total, factor)
    return total


def _invocation_index(function: ir.Function) -> ir.Expr:
    wanted = "local_invocation_index"
    for parameter in function.parameters:
        if parameter.io is not None and parameter.io.builtin == wanted:
            return parameter
        if isinstance(parameter.type, ir.Struct):
            for index, member in enumerate(parameter.type.members):
                if member.io is not None and member.io.builtin == wanted:
                    return ir.Field(parameter, index)
    function.parameters.append(ir.Parameter(wanted, ir.U32, ir.Interface(builtin=wanted)))
    return function.parameters[-1]


def _share(
    out: ir.Writer, index: ir.Expr, total: ir.Expr, invocations: ir.Expr
) -> tuple[ir.Expr, ir.Writer]:
    """An element's number, and the block that runs once for each of `total` in the workgroup."""
    if isinstance(total, ir.Constant) and isinstance(invocations, ir.Constant):
        if total.value == invocations.value:
            return index, out
        if 1 < total.value < invocations.value:
            return index, out.if_(ir.binary("<", index, total))
    if isinstance(total, ir.Constant) and total.value == 1:
        return ir.u32(0), out.if_(ir.binary("==", index, 0))
    return out.for_range(index, total, invocations)

"""Move each resource that shares its binding with another.

HLSL numbers textures, samplers and buffers apart, so `t0`, `u0`, `s0` and `b0` all become binding
0. In WGSL the buffer keeps it, or else the texture. The others take the group's lowest free
bindings, with a warning, and the reflection's `target` says which. Two of one kind that can both be
written are views of one resource, which WebGPU does not allow.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import access_of
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if not module.rules.shared_bindings:
        return
    resources = [each for each in module.variables if each.binding >= 0]
    taken: dict[tuple[int, int], ir.Variable] = {}
    for variable in sorted(resources, key=_rank):
        holder = taken.setdefault((variable.group, variable.binding), variable)
        if holder is variable:
            continue
        both = f"'{holder.name}' and '{variable.name}' have the same binding"
        if _rank(holder) == _rank(variable) and "read" not in (
            access_of(holder),
            access_of(variable),
        ):
            raise module.error(f"{both}, which WGSL does not allow", variable.pos)
        taken[variable.group, variable.binding] = variable
        used = {each.binding for each in resources if each.group == variable.group}
        variable.binding = min(set(range(len(used) + 1)) - used)
        message = f"{both}, so the second moves to {variable.binding}; give them distinct ones"
        context.warnings.append(ir.diagnostic_at(module.sources, "warning", message, variable.pos))


def _rank(variable: ir.Variable) -> int:
    store = variable.store
    if isinstance(store, ir.Sampler):
        return 4
    if isinstance(store, ir.Texture):
        return 2 if store.kind == "storage" else 3
    return 0 if variable.space == "uniform" else 1

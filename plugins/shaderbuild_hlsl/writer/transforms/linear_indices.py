"""Compute `global_invocation_index` and `workgroup_index`, for which HLSL has no semantic.

    workgroup_index   ->   id.x + count.x * (id.y + count.y * id.z)

There `id` is `workgroup_id` and `count` is `num_workgroups`. For `global_invocation_index`, they
are `global_invocation_id`, and `num_workgroups` times the workgroup's size.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import find_input, replace_input, require_input
from shaderbuild.plugin import Context

_TRIPLE: Final = ir.vector(ir.U32, 3)


def run(module: ir.Module, context: Context) -> None:
    entry = module.entry_points[0]
    for name in ("global_invocation", "workgroup"):
        index = find_input(entry.function, name + "_index")
        if index is None:
            continue
        id = require_input(entry.function, name + "_id", _TRIPLE)
        groups = require_input(entry.function, "num_workgroups", _TRIPLE)
        total = ir.part(id, 2)
        for axis in (1, 0):
            count = ir.part(groups, axis)
            if name == "global_invocation":
                count = ir.binary("*", count, ir.convert(entry.workgroup_size[axis], ir.U32))
            total = ir.binary("+", ir.part(id, axis), ir.binary("*", count, total))
        replace_input(module, index, total)

"""Give a library an entry point that does nothing, since a shader compiler wants one.

    @compute @workgroup_size(1) fn empty_entry_point() {}

The module stays a library, so none of its declarations counts as unreachable.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if not module.entry_points:
        function = ir.Function("empty_entry_point", [])
        entry = ir.EntryPoint(function.name, "compute", function)
        entry.workgroup_size = [ir.u32(1), ir.u32(1), ir.u32(1)]
        module.functions.append(function)
        module.entry_points.append(entry)

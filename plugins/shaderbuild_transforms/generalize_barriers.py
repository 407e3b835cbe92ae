"""Turn WGSL's three barriers into the general one, so that a back end has one form to lower.

storageBarrier()   ->   controlBarrier(workgroup, workgroup, acquire and release buffers)
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import BARRIERS, WORKGROUP_SCOPE, find_statements
from shaderbuild.plugin import Context

_ACQUIRE_RELEASE: Final = 0x8


def run(module: ir.Module, context: Context) -> None:
    if context.reflection["stage"] in ("vertex", "fragment"):
        return
    for statement in find_statements(module, ir.Evaluate):
        node = statement.value
        if isinstance(node, ir.Builtin) and node.name in BARRIERS:
            scope, memory = ir.u32(WORKGROUP_SCOPE), ir.u32(BARRIERS[node.name] | _ACQUIRE_RELEASE)
            statement.value = ir.builtin("controlBarrier", scope, scope, memory, pos=node.pos)

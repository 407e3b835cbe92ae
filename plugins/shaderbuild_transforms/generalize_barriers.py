"""Turn WGSL's three barriers into the general one, so that a back end has one form to lower.

storageBarrier()   ->   controlBarrier(workgroup, workgroup, acquire and release buffers)
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import BARRIERS, WORKGROUP_SCOPE, Lowering
from shaderbuild.plugin import Context

_ACQUIRE_RELEASE: Final = 0x8


def run(module: ir.Module, context: Context) -> None:
    if context.reflection["stage"] not in ("vertex", "fragment"):
        _Barriers(module, ir.traits.EFFECT).run()


@final
class _Barriers(Lowering):
    def enter(self, node: ir.Expr) -> ir.Expr | None:
        """An effect is a whole value, so there is no need to look inside."""
        if not isinstance(node, ir.Builtin) or node.name not in BARRIERS:
            return node
        scope, memory = ir.u32(WORKGROUP_SCOPE), ir.u32(BARRIERS[node.name] | _ACQUIRE_RELEASE)
        return ir.builtin("controlBarrier", scope, scope, memory, pos=node.pos)

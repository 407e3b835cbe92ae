"""Turn barriers into GLSL's functions.

    controlBarrier(workgroup, workgroup, buffers)   ->   memoryBarrierBuffer(); barrier();

GLSL shows one invocation's writes to another only through `coherent` variables. So each buffer or
texture that a workgroup's barrier could cover is made so.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import (
    BUFFER_MEMORY,
    DEVICE_MEMORY,
    IMAGE_MEMORY,
    SUBGROUP_SCOPE,
    WORKGROUP_MEMORY,
    WORKGROUP_SCOPE,
)
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.resources import kind_of
from shaderbuild_glsl.writer.rewriting import Pass, call
from shaderbuild_glsl.writer.target import target_of
from shaderbuild_glsl.writer.transforms.subgroups import require_subgroups

_FENCES: Final = {BUFFER_MEMORY: "Buffer", WORKGROUP_MEMORY: "Shared", IMAGE_MEMORY: "Image"}
_COVERED: Final = {"storage_buffer": BUFFER_MEMORY, "storage_texture": IMAGE_MEMORY}


def run(module: ir.Module, context: Context) -> None:
    _Barriers(target_of(module, context), ir.traits.EXTENDED).run()


@final
class _Barriers(Pass):
    def statement(self, statement: ir.Stmt) -> None:
        node = statement.value if isinstance(statement, ir.Evaluate) else None
        if not isinstance(node, ir.Builtin) or node.name not in ("controlBarrier", "memoryBarrier"):
            self.descend(statement)
            return
        numbers = [int(ir.evaluate(each, {})) for each in node.arguments]
        waits = numbers[0] if len(numbers) == 3 else -1
        names = self._fences(waits, numbers[-2], numbers[-1])
        if waits == WORKGROUP_SCOPE:
            self._make_coherent(numbers[-1])
        if waits == SUBGROUP_SCOPE or waits == WORKGROUP_SCOPE:
            names.append("barrier" if waits == WORKGROUP_SCOPE else "subgroupBarrier")
        elif waits >= 0:
            message = "GLSL has barriers for a subgroup and for a workgroup only"
            raise self.module.error(message, statement.pos)
        for name in names:
            if name.startswith("subgroup"):
                require_subgroups(self.target, name, ir.U32, statement.pos)
            elif name != "barrier":
                self.require("images", node)
            self.out.evaluate(call(name, ir.VOID, [], ir.traits.EFFECT | ir.traits.READS))

    def _fences(self, waits: int, scope: int, memory: int) -> list[str]:
        has_shared = self.target.stage in ("compute", "task", "mesh")
        memory &= DEVICE_MEMORY | (WORKGROUP_MEMORY if has_shared else 0)
        # OpenGL's drivers differ on whether `barrier()` alone orders shared memory.
        is_implied = self.target.vulkan and waits == WORKGROUP_SCOPE and scope >= WORKGROUP_SCOPE
        if (is_implied and memory == WORKGROUP_MEMORY) or waits == scope == SUBGROUP_SCOPE:
            return []
        kinds = [kind for bit, kind in _FENCES.items() if memory & bit]
        is_all = len(kinds) == (3 if has_shared else 2)
        if is_all and scope == WORKGROUP_SCOPE and has_shared:
            return ["groupMemoryBarrier"]
        stem = "subgroupMemoryBarrier" if scope == SUBGROUP_SCOPE else "memoryBarrier"
        return [stem] if is_all else [stem + kind for kind in kinds]

    def _make_coherent(self, memory: int) -> None:
        for variable in self.module.variables:
            store = ir.innermost(variable.store)
            access = store.access if isinstance(store, ir.Texture) else variable.access
            if memory & _COVERED.get(kind_of(variable), 0) and access == "read_write":
                variable.decorations = {**variable.decorations, "coherent": True}

"""Turn atomics and barriers into GLSL's, which work on plain integers.

    atomicLoad(&a)     ->   atomicOr(a, 0u)
    atomicSub(&a, v)   ->   atomicAdd(a, -v)
    storageBarrier()   ->   memoryBarrierBuffer(); barrier();

GLSL shows one invocation's writes to another only through `coherent` variables. So with a storage
or a texture barrier, each buffer or texture that it could cover is marked so.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.resources import kind_of
from shaderbuild_glsl.rewriting import Pass, call, words_of
from shaderbuild_glsl.target import target_of

_EFFECT: Final[int] = ir.traits.EFFECT | ir.traits.READS
_FENCES: Final = {
    "storageBarrier": ("memoryBarrierBuffer", "storage_buffer"),
    "textureBarrier": ("memoryBarrierImage", "storage_texture"),
}


def run(module: ir.Module, context: Context) -> None:
    target = target_of(module, context)
    has_barriers = target.stage not in ("vertex", "fragment")
    _Atomics(target, ir.traits.EFFECT if has_barriers else ir.traits.ATOMIC).run()


@final
class _Atomics(Pass):
    def enter(self, node: ir.Expr) -> ir.Expr | None:
        """An effect is a whole value, so there is no need to look inside."""
        if not isinstance(node, ir.Builtin):
            return node
        if node.name.startswith("atomic"):
            return self._atomic(node)
        if node.name in _FENCES:
            fence, kind = _FENCES[node.name]
            self.out.evaluate(call(fence, ir.VOID, [], _EFFECT))
            for variable in self.module.variables:
                store = variable.store
                access = store.access if isinstance(store, ir.Texture) else variable.access
                if kind_of(variable) == kind and access == "read_write":
                    if "coherent" not in words_of(variable, "qualifiers"):
                        words_of(variable, "qualifiers").append("coherent")
            return call("barrier", ir.VOID, [], _EFFECT)
        if node.name == "workgroupUniformLoad":
            self.out.evaluate(self._workgroup_barrier())
            place = node.arguments[0]
            is_atomic = isinstance(ir.store_of(place.type), ir.Atomic)
            value = (
                call("atomicOr", node.type, [place, ir.Zero(node.type)], _EFFECT)
                if is_atomic
                else ir.Load(place)
            )
            loaded = self.out.let("loaded", value)
            self.out.evaluate(self._workgroup_barrier())
            return loaded
        return self._workgroup_barrier() if node.name == "workgroupBarrier" else node

    def _workgroup_barrier(self) -> ir.Expr:
        """OpenGL's drivers differ on whether `barrier()` alone orders shared memory."""
        if not self.target.vulkan:
            self.out.evaluate(call("memoryBarrierShared", ir.VOID, [], _EFFECT))
        return call("barrier", ir.VOID, [], _EFFECT)

    def _atomic(self, node: ir.Builtin) -> ir.Expr:
        name, arguments = node.name, node.arguments
        place = arguments[0]
        scalar = ir.scalar_of(ir.store_of(place.type))
        if scalar.is_float or scalar.size == 8:
            self.require("float_atomics" if scalar.is_float else "atomics64", node)
        if name == "atomicLoad":
            name, arguments = (
                "atomicAdd" if scalar.is_float else "atomicOr",
                [place, ir.Zero(scalar)],
            )
        elif name == "atomicStore":
            name = "atomicExchange"
        elif name == "atomicSub":
            name, arguments = "atomicAdd", [place, ir.Unary("-", arguments[1])]
        elif name == "atomicCompareExchangeWeak":
            wanted = self.out.keep(arguments[1], "wanted")
            swap = call("atomicCompSwap", scalar, [place, wanted, arguments[2]], _EFFECT)
            old = self.out.let("old", swap)
            return ir.Construct(node.type, [old, ir.binary("==", old, wanted)], node.pos)
        return ir.Intrinsic(name, scalar, arguments, _EFFECT | ir.traits.ATOMIC, False, node.pos)

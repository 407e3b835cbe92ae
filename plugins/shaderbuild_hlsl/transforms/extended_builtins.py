"""Take what HLSL has of a wide module's extras. `narrow_builtins` and `refuse_wide` get the rest.

    memoryBarrier(device, buffers)   ->   DeviceMemoryBarrier()
    textures[nonUniform(i)]          ->   textures[NonUniformResourceIndex(i)]

HLSL's `min` and `max` pass over a NaN, and its compare-exchange never fails for no reason. Arrays
of textures and samplers stay arrays. Coherent and volatile resources become `globallycoherent`.
Every variable starts at zero, since DXIL's validator refuses to output an undefined value.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.walk import Lowering

_EFFECT: Final[int] = ir.traits.EFFECT | ir.traits.READS
_WORKGROUP_SCOPE: Final = 2
_GROUP_MEMORY: Final = 0x100
_DEVICE_MEMORY: Final = 0x40 | 0x800


def run(module: ir.Module, context: Context) -> None:
    if not module.wide:
        return
    for entry in module.entry_points:
        if entry.modes.pop("early_fragment_tests", False):
            context.notes["early_depth_stencil"] = True
    for variable in module.variables:
        _take_marks(module, variable)
    for function in module.functions:
        for statement in ir.statements_in(function.body):
            if isinstance(statement, ir.Declare) and statement.value is None:
                statement.value = ir.Zero(statement.variable.store)
    is_compute = context.reflection["stage"] == "compute"
    _Builtins(module, is_compute).run()


def _take_marks(module: ir.Module, variable: ir.Variable) -> None:
    marks, type = variable.marks.copy(), variable.store
    if marks.pop("coherent", False) | marks.pop("volatile", False):
        variable.notes["coherent"] = True
    if variable.space == "handle":
        marks.pop("descriptors", None)
    variable.marks = marks
    while isinstance(type, ir.Array):
        type = type.element
    if isinstance(type, ir.Texture) and not _has_type(type):
        raise module.error(f"HLSL has no {type.name}, which '{variable.name}' is", variable.pos)


def _has_type(type: ir.Texture) -> bool:
    if type.kind == "subpass" or type.dimension == "rect" or type.texel.size != 4:
        return False
    return type.kind != "storage" or not (type.multisampled or type.dimension == "cube")


@final
class _Builtins(Lowering):
    def __init__(self, module: ir.Module, is_compute: bool) -> None:
        super().__init__(module, ir.traits.EXTENDED)
        self.is_compute = is_compute

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin):
            return node
        name, arguments = node.name, node.arguments
        if name == "nanMin" or name == "nanMax":
            return ir.builtin(name[3:].lower(), *arguments, pos=node.pos)
        if name == "nanClamp":
            return ir.builtin("min", ir.builtin("max", *arguments[:2]), arguments[2], pos=node.pos)
        if name == "nonUniform":
            return ir.Intrinsic("NonUniformResourceIndex", node.type, arguments)
        if name == "atomicCompSwap":
            swap = ir.builtin("atomicCompareExchangeWeak", *arguments, pos=node.pos)
            return ir.Field(self.out.let("swapped", swap), 0)
        if name == "memoryBarrier":
            return self._barrier(arguments[1], "")
        if name == "controlBarrier" and ir.evaluate(arguments[0], {}) == _WORKGROUP_SCOPE:
            return self._barrier(arguments[2], "WithGroupSync")
        return node

    def _barrier(self, semantics: ir.Expr, ending: str) -> ir.Expr:
        memory = ir.evaluate(semantics, {})
        kind = "All" if memory & _GROUP_MEMORY else "Device"
        kind = "Device" if not self.is_compute else kind if memory & _DEVICE_MEMORY else "Group"
        return ir.Intrinsic(f"{kind}MemoryBarrier{ending}", ir.VOID, [], _EFFECT)

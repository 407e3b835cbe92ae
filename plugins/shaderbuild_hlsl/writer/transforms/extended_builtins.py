"""Lower the built-ins, modes and textures that WGSL lacks and HLSL has.

    textures[nonUniform(i)]   ->   textures[NonUniformResourceIndex(i)]
    helperInvocation()        ->   IsHelperLane()

HLSL's `min` and `max` pass over a NaN, and its compare-exchange never fails for no reason. Every
variable starts at zero, since DXIL's validator refuses to output an undefined value.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import is_descriptor_array
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.state import Pass, output_of, require_model

_EFFECT: Final[int] = ir.traits.EFFECT | ir.traits.READS


def run(module: ir.Module, context: Context) -> None:
    builtins = _Builtins(module, context, ir.traits.EXTENDED)
    for entry in module.entry_points:
        _take_modes(entry, context)
    for variable in module.variables:
        type = ir.innermost(variable.store)
        if isinstance(type, ir.Texture):
            _check_texture(builtins, variable, type)
    for function in module.functions:
        for statement in ir.statements_in(function.body):
            if isinstance(statement, ir.Declare) and statement.value is None:
                if ir.innermost(statement.variable.store) is not ir.RAY_QUERY:
                    statement.value = ir.Zero(statement.variable.store)
    builtins.run()
    if any(
        each.space != "handle" and "descriptors" in each.decorations for each in module.variables
    ):
        _refuse_whole_arrays(module)


def _take_modes(entry: ir.EntryPoint, context: Context) -> None:
    attributes = output_of(context).attributes
    if entry.modes.pop("early_fragment_tests", False):
        attributes.append("[earlydepthstencil]")
    if context.options["vulkan"] and entry.modes.pop("post_depth_coverage", False):
        attributes.insert(0, "[[vk::post_depth_coverage]]")


def _check_texture(rewriter: Pass, variable: ir.Variable, type: ir.Texture) -> None:
    what, is_storage = f"{type.name}, which '{variable.name}' is", type.kind == "storage"
    is_64_bit = type.texel.size == 8 and type.format.startswith("r64")
    if (
        type.kind == "subpass"
        or type.dimension == "rect"
        or not (type.texel.size == 4 or is_64_bit)
    ):
        raise rewriter.module.error(f"HLSL has no {what}", variable.pos)
    if is_storage and (is_64_bit or type.multisampled or type.dimension == "cube"):
        model = "6.7" if type.multisampled and type.access != "read" else "6.0"
        rewriter.require_dxil(max(model, "6.6") if is_64_bit else model, what + ",", variable.pos)


def _refuse_whole_arrays(module: ir.Module) -> None:
    for function in module.functions:
        for statement in ir.statements_in(function.body):
            places = [statement.place] if isinstance(statement, ir.Store) else []
            for each in statement.expressions():
                places += [n.place for n in ir.nodes_of(each) if isinstance(n, ir.Load)]
            for place in places:
                if isinstance(ir.store_of(place.type), ir.Array) and is_descriptor_array(place):
                    raise module.error("HLSL cannot copy an array of buffers", statement.pos)


@final
class _Builtins(Pass):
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
        if name == "helperInvocation":
            require_model(self.context, "6.6")
            return ir.Intrinsic("IsHelperLane", ir.BOOL, [], _EFFECT, False, node.pos)
        return node

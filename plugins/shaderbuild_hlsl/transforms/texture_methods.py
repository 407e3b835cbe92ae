"""Turn texture built-ins into the methods and operators of HLSL's texture objects.

    textureSample(t, s, uv, layer)   ->   t.Sample(s, vec3f(uv, f32(layer)))
    textureLoad(t, xy, level)        ->   t.Load(vec3i(xy, level))
    textureStore(t, xy, value)       ->   t[xy] = value

A bias is clamped to [-16, 15.99], as WGSL says. `GetDimensions` returns through its arguments, so
each query calls a function that gives all of those as a vector, and picks its part.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.textures import AXES, CHANNELS, KEPT_TRAITS, dimensions
from shaderbuild_hlsl.lowering.walk import Lowering, components, joined

_SAMPLING: Final = {
    "textureSample": "Sample",
    "textureSampleBias": "SampleBias",
    "textureSampleLevel": "SampleLevel",
    "textureSampleGrad": "SampleGrad",
    "textureSampleCompare": "SampleCmp",
    "textureSampleCompareLevel": "SampleCmpLevelZero",
    "textureGather": "Gather",
    "textureGatherCompare": "GatherCmp",
}
_LOWEST_BIAS: Final = ir.constant(ir.F32, -16)
_HIGHEST_BIAS: Final = ir.constant(ir.F32, 15.99)


def run(module: ir.Module, context: Context) -> None:
    _Methods(module, ir.traits.TEXTURE).run()


@final
class _Methods(Lowering):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or not node.overload.traits & ir.traits.TEXTURE:
            return node
        if node.name in _SAMPLING:
            return _sample(node)
        texture = node.arguments[0].type
        assert isinstance(texture, ir.Texture)
        if node.name == "textureLoad" or node.name == "textureStore":
            return _access(node, texture)
        return self._query(node, texture)

    def _query(self, node: ir.Builtin, texture: ir.Texture) -> ir.Expr:
        """The results are the size, then the layers, then the levels or the samples."""
        axes = AXES[texture.dimension]
        arguments = {"t": node.arguments[0]}
        if len(node.arguments) > 1:
            arguments["level"] = ir.convert(node.arguments[1], ir.U32)
        elif node.name == "textureNumLevels":
            arguments["level"] = ir.u32(0)
        count = axes + int(texture.arrayed) + int(texture.multisampled or len(arguments) > 1)
        name = ("level_dimensions_" if len(arguments) > 1 else "dimensions_") + texture.shape
        results = self.call(
            name, arguments, lambda out, given: dimensions(out, given, count), node.pos
        )
        if node.name == "textureDimensions":
            return components(results, 0, axes)
        return components(results, axes if node.name == "textureNumLayers" else count - 1, 1)


def _sample(node: ir.Builtin) -> ir.Expr:
    name = _SAMPLING[node.name]
    arguments: list[ir.Expr] = []
    for index, parameter in enumerate(node.overload.parameters):
        argument = node.arguments[index]
        if parameter == "component":
            assert isinstance(argument, ir.Constant)
            name += CHANNELS[argument.value]
        elif parameter == "array_index":
            arguments[-1] = joined(ir.F32, [arguments[-1], argument])
        elif parameter == "level":
            arguments.append(ir.convert(argument, ir.F32))
        elif parameter == "bias":
            arguments.append(_clamped_bias(argument))
        elif parameter == "offset" and isinstance(argument, ir.Constant):
            arguments.append(ir.Constant(argument.type, argument.value))  # DXC wants a literal.
        else:
            arguments.append(argument)
    return ir.Intrinsic(name, node.type, arguments, node.traits & KEPT_TRAITS, True, node.pos)


def _clamped_bias(bias: ir.Expr) -> ir.Expr:
    if isinstance(bias, ir.Constant) and _LOWEST_BIAS.value <= bias.value <= _HIGHEST_BIAS.value:
        return bias
    return ir.builtin("clamp", bias, _LOWEST_BIAS, _HIGHEST_BIAS)


def _access(node: ir.Builtin, texture: ir.Texture) -> ir.Expr:
    handle, *rest = node.arguments
    own = node.traits & KEPT_TRAITS
    if node.name == "textureStore":
        return ir.Intrinsic("[]=", ir.VOID, [handle, joined(ir.U32, rest[:-1]), rest[-1]], own)
    if texture.kind == "storage":
        return ir.Intrinsic("[]", node.type, [handle, joined(ir.U32, rest)], own, False, node.pos)
    if texture.multisampled:
        rest = [joined(ir.I32, rest[:-1]), ir.convert(rest[-1], ir.I32)]
    else:
        rest = [joined(ir.I32, rest)]
    return ir.Intrinsic("Load", node.type, [handle, *rest], own, True, node.pos)

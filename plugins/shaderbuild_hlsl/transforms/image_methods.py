"""Turn a wide module's image operations into the methods of HLSL's texture objects.

    imageSample(t, s, uv, bias, offset)   ->   t.SampleBias(s, uv, bias, offset)
    imageFetch(t, xy, level)              ->   t.Load(vec3i(xy, level))

What shader model 6.0 has no method for stays, for `refuse_wide`. A depth texture's texel is
`(depth, 0, 0, 1)`, as in Vulkan.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.walk import Lowering, components, joined
from shaderbuild_hlsl.transforms.texture_methods import dimensions

_CHANNELS: Final = ["Red", "Green", "Blue", "Alpha"]
_AXES: Final = {"1d": 1, "buffer": 1, "2d": 2, "cube": 2, "3d": 3}
_KEPT_TRAITS: Final[int] = ir.traits.DERIVATIVE | ir.traits.READS | ir.traits.EFFECT


def run(module: ir.Module, context: Context) -> None:
    if module.wide:
        _Methods(module, ir.traits.TEXTURE).run()


def _method(node: ir.Builtin, name: str, type: ir.Type, arguments: list[ir.Expr]) -> ir.Expr:
    given = [node.arguments[0], *arguments]
    return ir.Intrinsic(name, type, given, node.traits & _KEPT_TRAITS, name[0] != "[", node.pos)


def _texel(node: ir.Builtin, type: ir.Texture, name: str, arguments: list[ir.Expr]) -> ir.Expr:
    if type.kind != "depth" or node.type is ir.F32:
        return _method(node, name, node.type, arguments)
    rest: list[ir.Expr] = [ir.constant(ir.F32, number) for number in (0, 0, 1)]
    return ir.Construct(node.type, [_method(node, name, ir.F32, arguments), *rest], node.pos)


def _literal(offset: ir.Expr) -> ir.Expr:
    return ir.Constant(offset.type, offset.value) if isinstance(offset, ir.Constant) else offset


@final
class _Methods(Lowering):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or not ir.is_image_operation(node):
            return node
        type, name = node.arguments[0].type, node.name
        assert isinstance(type, ir.Texture)
        named = {each: node.arguments[i] for i, each in enumerate(node.overload.parameters)}
        if name == "imageSample" or name == "imageSampleProj":
            return self._sample(node, type, named)
        if name == "imageGather":
            return _gather(node, type, named)
        if name == "imageFetch" or name == "imageRead" or name == "imageWrite":
            return _access(node, type, named)
        if name == "imageQueryLod":
            given = [named["sampler"], self.out.keep(named["coords"], "coords")]
            names = ["CalculateLevelOfDetail", "CalculateLevelOfDetailUnclamped"]
            levels = [_method(node, each, ir.F32, given) for each in names]
            return node if type.kind == "depth" else ir.Construct(node.type, levels, node.pos)
        if name == "imageSize" or name == "imageLevels" or name == "imageSamples":
            return self._query(node, type, named.get("level"))
        return node

    def _sample(self, node: ir.Builtin, type: ir.Texture, named: dict[str, ir.Expr]) -> ir.Expr:
        level, offset = named.get("level"), named.get("offset")
        compares = "depth_ref" in named
        is_zero = isinstance(level, ir.Constant) and level.value == 0
        if not type.texel.is_float or not isinstance(offset, ir.Constant | None):
            return node
        if compares != (named["sampler"].type is ir.COMPARISON_SAMPLER):
            return node
        if compares and ("bias" in named or "ddx" in named or not (level is None or is_zero)):
            return node
        if node.name == "imageSampleProj":
            whole = self.out.keep(named["coords"], "coords")
            count = whole.type.width - 1
            named["coords"] = components(whole, 0, count)
            for key in ["coords", "depth_ref"] if compares else ["coords"]:
                named[key] = ir.binary("/", named[key], ir.part(whole, count))
        if compares:
            name, keys = "SampleCmpLevelZero" if is_zero else "SampleCmp", ["depth_ref"]
        else:
            keys = [key for key in ("bias", "level", "ddx", "ddy") if key in named]
            name = "Sample" + ("Grad" if len(keys) == 2 else "".join(keys).capitalize())
        arguments = [named[key] for key in ["sampler", "coords", *keys]]
        if offset is not None:
            arguments.append(_literal(offset))
        elif "min_level" in named and type.dimension != "cube":
            arguments.append(ir.constant(ir.shaped(ir.I32, _AXES[type.dimension]), 0))
        arguments += [named["min_level"]] if "min_level" in named else []
        return _texel(node, type, name, arguments)

    def _query(self, node: ir.Builtin, type: ir.Texture, level: ir.Expr | None) -> ir.Expr:
        """The results are the size, then the layers, then the levels or the samples."""
        arguments = {"t": node.arguments[0]}
        if level is not None or node.name == "imageLevels":
            arguments["level"] = ir.u32(0) if level is None else ir.convert(level, ir.U32)
        width = _AXES[type.dimension] + int(type.arrayed)
        count = width + int(type.multisampled or len(arguments) > 1)
        name = ("level_dimensions_" if len(arguments) > 1 else "dimensions_") + type.shape
        results = self.call(name, arguments, lambda o, given: dimensions(o, given, count), node.pos)
        first, width = (0, width) if node.name == "imageSize" else (count - 1, 1)
        return ir.convert(components(results, first, width), ir.I32)


def _gather(node: ir.Builtin, type: ir.Texture, named: dict[str, ir.Expr]) -> ir.Expr:
    channel, compares = named.get("component"), "depth_ref" in named
    if compares != (named["sampler"].type is ir.COMPARISON_SAMPLER):
        return node
    if "bias" in named or "level" in named or not isinstance(channel, ir.Constant | None):
        return node
    if channel is not None and not 0 <= channel.value < (1 if type.kind == "depth" else 4):
        return node
    arguments = [named[key] for key in ("sampler", "coords", "depth_ref") if key in named]
    if "offset" in named:
        arguments.append(_literal(named["offset"]))
    elif "offsets" in named:
        arguments += [ir.part(named["offsets"], index) for index in range(4)]
    name = "GatherCmpRed" if channel is None else "Gather" + _CHANNELS[channel.value]
    return _method(node, name, node.type, arguments)


def _access(node: ir.Builtin, type: ir.Texture, named: dict[str, ir.Expr]) -> ir.Expr:
    coords = named["coords"]
    if type.kind == "storage":
        if "level" in named:
            return node
        if "value" in named:
            return _method(node, "[]=", ir.VOID, [ir.convert(coords, ir.U32), named["value"]])
        return _method(node, "[]", node.type, [ir.convert(coords, ir.U32)])
    if "offset" in named:
        layer = [ir.constant(ir.I32, 0)] if type.arrayed else []
        coords = ir.binary("+", coords, joined(ir.I32, [named["offset"], *layer]))
    if type.multisampled:
        return _texel(node, type, "Load", [coords, named["sample_index"]])
    if type.dimension != "buffer":
        coords = joined(ir.I32, [coords, named.get("level") or ir.constant(ir.I32, 0)])
    return _texel(node, type, "Load", [coords])

"""Turn WGSL's texture built-ins into image operations, so that a back end has one form to lower.

    textureSample(t, s, uv, layer)          ->   imageSample(t, s, vec3(uv, f32(layer)))
    textureSampleCompareLevel(t, s, uv, d)  ->   imageSample(t, s, uv, d, level 0.0)
    textureNumLayers(t)                     ->   imageSize(t).z

A bias is clamped to [-16, 15.99], as WGSL says.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import Lowering, are_ordered, components, joined, named_arguments, recast
from shaderbuild.plugin import Context

_COUNTS: Final = {"textureNumLevels": "imageLevels", "textureNumSamples": "imageSamples"}
_AXES: Final = {"1d": 1, "2d": 2, "cube": 2, "3d": 3}
_LOWEST_BIAS: Final = ir.constant(ir.F32, -16)
_HIGHEST_BIAS: Final = ir.constant(ir.F32, 15.99)


def run(module: ir.Module, context: Context) -> None:
    if module.library or any(each.space == "handle" for each in module.variables):
        Lowering(module, ir.traits.TEXTURE).replace(ir.Builtin, _generalize)


def _generalize(rewriter: Lowering, node: ir.Builtin) -> ir.Expr:
    if not node.name.startswith("texture"):
        return node
    name, given = node.name, named_arguments(node)
    type = given["texture"].type if given else None
    if not isinstance(type, ir.Texture):
        return node
    _convert_operands(given)
    if name == "textureDimensions" or name == "textureNumLayers":
        axes = _AXES[type.dimension]
        result = ir.shaped(ir.U32, axes + int(type.arrayed))
        size = ir.image_operation("imageSize", result, given, node.pos)
        return components(size, 0 if name == "textureDimensions" else axes, node.type.width)
    if name == "textureSampleCompareLevel":
        given["level"] = ir.constant(ir.F32, 0)
    elif name == "textureGather":
        given.setdefault("component", ir.constant(ir.I32, 0))
    return ir.image_operation(_operation(name, type), node.type, given, node.pos)


def _operation(name: str, type: ir.Texture) -> str:
    if name == "textureLoad":
        return "imageRead" if type.kind == "storage" else "imageFetch"
    if name == "textureStore":
        return "imageWrite"
    return _COUNTS.get(name, "imageGather" if "Gather" in name else "imageSample")


def _convert_operands(given: dict[str, ir.Expr]) -> None:
    scalar = ir.F32 if "sampler" in given else ir.I32
    if "coords" in given:
        layer = [given.pop("array_index")] if "array_index" in given else []
        given["coords"] = joined([given["coords"], *layer], scalar)
    for key in ("level", "sample_index", "component"):
        if key in given:
            given[key] = recast(given[key], scalar if key == "level" else ir.I32)
    bias = given.get("bias")
    if bias is not None:
        if not are_ordered(_LOWEST_BIAS, bias) or not are_ordered(bias, _HIGHEST_BIAS):
            given["bias"] = ir.builtin("clamp", bias, _LOWEST_BIAS, _HIGHEST_BIAS)

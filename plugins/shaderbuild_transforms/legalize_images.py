"""Turn each general image operation into WGSL's built-in, where one means the same.

    imageSample(t, s, vec3(uv, layer))   ->   textureSample(t, s, uv, i32(round(layer)))
    imageSampleProj(t, s, v)             ->   textureSample(t, s, v.xy / v.z)
    imageSize(t, 0)                      ->   vec2i(textureDimensions(t, 0))

Any other stays, for `check_capabilities`. A depth texture's texel is `(depth, 0, 0, 1)`, as in
Vulkan.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import Lowering, named_arguments, recast
from shaderbuild.plugin import Context

_RENAMED: Final = {
    "imageFetch": "textureLoad",
    "imageRead": "textureLoad",
    "imageWrite": "textureStore",
    "imageLevels": "textureNumLevels",
    "imageSamples": "textureNumSamples",
    "imageSize": "textureDimensions",
}


def run(module: ir.Module, context: Context) -> None:
    Lowering(module, ir.traits.TEXTURE).replace(ir.Builtin, _legalize)


def _legalize(rewriter: Lowering, node: ir.Builtin) -> ir.Expr:
    if not ir.is_image_operation(node):
        return node
    type = node.arguments[0].type
    assert isinstance(type, ir.Texture)
    out, named = rewriter.out, named_arguments(node)
    name = _name(node.name, type, named)
    if not name or type.combined:
        return node
    _place(out, node.name, type, named)
    made = _gathers(out, name, named) if "offsets" in named else _call(name, named, node.pos)
    if made is None:
        return node
    if node.name == "imageSize" and type.arrayed:
        layers = ir.builtin("textureNumLayers", named["texture"])
        made = ir.Construct(ir.with_scalar(node.type, ir.U32), [made, layers])
    if made.type.width < node.type.width:
        rest = [ir.constant(ir.F32, number) for number in (0, 0, 1)]
        return ir.Construct(node.type, [made, *rest], node.pos)
    return made if made.type is node.type else recast(made, ir.scalar_of(node.type))


def _gathers(out: ir.Writer, name: str, named: dict[str, ir.Expr]) -> ir.Expr | None:
    """Each of four offsets gives the first texel of its footprint, which a gather has last."""
    offsets = named.pop("offsets")
    for key in ("coords", "array_index", "depth_ref"):
        if key in named:
            named[key] = out.keep(named[key], key)
    texels: list[ir.Expr] = []
    for index in range(4):
        gather = _call(name, {**named, "offset": ir.part(offsets, index)}, out.pos)
        if gather is None:
            return None
        texels.append(ir.Swizzle(gather, "w"))
    return ir.Construct(ir.vector(ir.scalar_of(texels[0].type), 4), texels)


def _place(out: ir.Writer, operation: str, type: ir.Texture, named: dict[str, ir.Expr]) -> None:
    """Take the divisor or the layer off the end of the coordinates."""
    projects = operation == "imageSampleProj"
    if "coords" in named and (projects or type.arrayed) and named["coords"].type.width > 1:
        whole = out.keep(named["coords"], "coords")
        count = whole.type.width - 1
        named["coords"], last = ir.Swizzle(whole, "xyz"[:count]), ir.part(whole, count)
        if not projects:
            layer = ir.convert(ir.builtin("round", last), ir.I32) if last.type is ir.F32 else last
            named["array_index"] = layer
        for key in ("coords", "depth_ref") if projects else ():
            if key in named:
                named[key] = ir.binary("/", named[key], last)
    if operation == "imageFetch":
        offset = named.pop("offset", None)
        if offset is not None:
            named["coords"] = ir.binary("+", named["coords"], offset)
        if not type.multisampled:
            named.setdefault("level", ir.constant(ir.I32, 0))


def _name(operation: str, type: ir.Texture, named: dict[str, ir.Expr]) -> str:
    """WGSL's function, or "". `named` loses what that has no need of."""
    compares, level = "depth_ref" in named, named.get("level")
    if operation == "imageGather":
        component = named.get("component")
        if type.kind == "depth" and isinstance(component, ir.Constant) and component.value == 0:
            del named["component"]
        return "textureGatherCompare" if compares else "textureGather"
    if operation != "imageSample" and operation != "imageSampleProj":
        return _RENAMED.get(operation, "")
    if compares and _is_zero(named.get("ddx")) and _is_zero(named.get("ddy")):
        # It is how GLSL compares at level zero of an array or a cube.
        del named["ddx"], named["ddy"]
        return "textureSampleCompareLevel"
    if level is None:
        form = "Compare" if compares else "Grad" if "ddx" in named else ""
        return "textureSample" + (form or ("Bias" if "bias" in named else ""))
    if type.kind != "depth":
        return "textureSampleLevel"
    if not isinstance(level, ir.Constant) or level.value % 1 or not 0 <= level.value < 32:
        return ""
    if compares and level.value == 0:
        del named["level"]
        return "textureSampleCompareLevel"
    named["level"] = ir.constant(ir.I32, level.value)
    return "textureSampleLevel"


def _is_zero(value: ir.Expr | None) -> bool:
    return isinstance(value, ir.Constant) and value.value == ir.filled(value.type, 0)


def _call(name: str, named: dict[str, ir.Expr], pos: int) -> ir.Expr | None:
    for key in ("offset", "component"):
        if key in named and named[key].traits & (ir.traits.RUNTIME | ir.traits.OVERRIDE):
            return None
    for overload in ir.BUILTINS[name]:
        if set(overload.parameters) == named.keys():
            arguments = [named[each] for each in overload.parameters]
            found = ir.find_overload(name, [each.type for each in arguments])
            if found is not None and found.overload is overload:
                return ir.Builtin(overload, found.result, arguments, pos)
    return None

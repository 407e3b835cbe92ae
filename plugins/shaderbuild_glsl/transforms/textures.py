"""Turn the texture built-ins into GLSL's, and supply the look-ups that it lacks.

    textureSample(t, s, uv, layer)             ->   texture(sampler2DArray(t, s), vec3(uv, layer))
    textureSampleCompareLevel(cube, s, v, d)   ->   textureGrad(..., vec4(v, d), vec3(0), vec3(0))

ES has no 1D textures, so there one is a 2D texture of height 1. Where a version cannot count a
texture's levels or samples, the count is a hidden uniform. Legacy versions get the old functions.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.rewriting import Pass, call, component, recast, resized, vector_of
from shaderbuild_glsl.target import target_of

AXES: Final = {"1d": 1, "buffer": 1, "2d": 2, "rect": 2, "3d": 3, "cube": 3}
_COUNTS: Final = {
    "textureNumLevels": ("query_levels", "textureQueryLevels", "levels"),
    "textureNumSamples": ("query_samples", "textureSamples", "samples"),
}


def run(module: ir.Module, context: Context) -> None:
    if module.library or any(each.space == "handle" for each in module.variables):
        _Textures(target_of(module, context), ir.traits.TEXTURE).run()


def handle(texture: ir.Expr, sampler: ir.Expr | None, compares: bool) -> ir.Expr:
    """What GLSL's functions take for a texture. `glsl_combine_samplers` finishes it."""
    type = texture.type
    assert isinstance(type, ir.Texture)
    if type.kind == "storage" or type.kind == "subpass":
        return texture
    kind = "depth" if compares else "sampled"
    pair = ir.texture(
        kind, type.dimension, type.texel, type.arrayed, type.multisampled, combined=True
    )
    return ir.Intrinsic("", pair, [texture] if sampler is None else [texture, sampler], 0)


def _function(node: ir.Builtin, name: str, type: ir.Type, arguments: list[ir.Expr]) -> ir.Expr:
    kept = ir.traits.TEXTURE | ir.traits.DERIVATIVE | ir.traits.EFFECT | ir.traits.READS
    return ir.Intrinsic(name, type, arguments, node.traits & kept, False, node.pos)


@final
class _Textures(Pass):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or not node.overload.traits & ir.traits.TEXTURE:
            return node
        texture = node.argument("texture")
        if texture is None or not isinstance(texture.type, ir.Texture):
            return node
        name, type = node.name, texture.type
        if type.kind == "storage":
            self.require("images", node)
        if name.startswith("textureSample"):
            return self._sample(node, texture, type)
        if name.startswith("textureGather"):
            return self._gather(node, texture, type)
        if name == "textureLoad" or name == "textureStore":
            return self._texel(node, texture, type)
        if name == "textureDimensions" or name == "textureNumLayers":
            return self._size(node, texture, type)
        return self._count(node, texture, type) if name in _COUNTS else node

    def _width(self, type: ir.Texture) -> int:
        return 2 if self.target.es and type.dimension == "1d" else AXES[type.dimension]

    def _place(self, node: ir.Builtin, type: ir.Texture, scalar: ir.Scalar) -> list[ir.Expr]:
        coords, layer = node.argument("coords"), node.argument("array_index")
        assert coords is not None
        parts = [recast(coords, scalar)]
        if self.target.es and type.dimension == "1d":
            parts.append(ir.constant(scalar, 0.5))
        return parts if layer is None else [*parts, recast(layer, scalar)]

    def _sample(self, node: ir.Builtin, texture: ir.Expr, type: ir.Texture) -> ir.Expr:
        depth, offset = node.argument("depth_ref"), node.argument("offset")
        level, bias = node.argument("level"), node.argument("bias")
        ddx, ddy = node.argument("ddx"), node.argument("ddy")
        width, target = self._width(type), self.target
        place = self._place(node, type, ir.F32)
        name, extra = "texture", list[ir.Expr]()
        if ddx is not None and ddy is not None:
            name, extra = "textureGrad", [resized(ddx, width), resized(ddy, width)]
        elif level is not None:
            name, extra = "textureLod", [recast(level, ir.F32)]
        elif node.name == "textureSampleCompareLevel":
            name, extra = "textureLod", [ir.constant(ir.F32, 0)]
        if depth is not None:
            is_cube = type.dimension == "cube"
            if name == "textureLod" and (is_cube or (type.arrayed and width > 1)):
                is_zero = isinstance(extra[0], ir.Constant) and extra[0].value == 0
                if is_zero and not (is_cube and type.arrayed):
                    name, extra = "textureGrad", [ir.constant(place[0].type, 0)] * 2
                elif is_zero and target.stage != "fragment":
                    name, extra = "texture", []
                else:
                    self.require(
                        "shadow_cube_lod" if is_cube and type.arrayed else "shadow_lod", node
                    )
            elif bias is not None and type.arrayed and width > 1:
                self.require("shadow_lod", node)
            elif offset is not None and type.arrayed and name == "texture" and width > 1:
                if target.es or target.version < 440:
                    place[0] = self.out.keep(place[0], "coords")
                    slopes = [
                        call(each, place[0].type, [place[0]], ir.traits.DERIVATIVE)
                        for each in ["dFdx", "dFdy"]
                    ]
                    name, extra = "textureGrad", slopes
            if width == 1 and not type.arrayed:
                place.append(ir.constant(ir.F32, 0))
            if is_cube and type.arrayed:
                extra.insert(0, depth)
            else:
                place.append(depth)
        if offset is not None:
            self.require("texture_offsets", node)
            name, extra = name + "Offset", [*extra, resized(recast(offset, ir.I32), width)]
        if bias is not None:
            extra.append(bias)
        arguments = [handle(texture, node.argument("sampler"), depth is not None), vector_of(place)]
        result = ir.vector(type.texel, 4)
        if target.legacy:
            name = self._legacy_name(node, name, type, depth is not None)
        if depth is not None and (target.es or not target.legacy):
            return _function(node, name, ir.F32, arguments + extra)
        return resized(_function(node, name, result, arguments + extra), node.type.width)

    def _legacy_name(self, node: ir.Builtin, name: str, type: ir.Texture, compares: bool) -> str:
        target, form = self.target, name.removeprefix("texture")
        shape = {1: "1D", 2: "2D", 3: "3D"}[self._width(type)]
        name = ("shadow" if compares else "texture") + (
            "Cube" if type.dimension == "cube" else shape
        )
        if compares and target.es:
            if form:
                self.require("shadow_level", node)
            return name + "EXT"
        if form == "Grad" or (form and target.stage != "vertex"):
            self.require("texture_lod", node)
            if shape == "3D":
                self.require("texture_lod_3d", node)
            return name + form + ("EXT" if target.es else "ARB" if form == "Grad" else "")
        return name + form

    def _gather(self, node: ir.Builtin, texture: ir.Expr, type: ir.Texture) -> ir.Expr:
        self.require("gather", node)
        depth, offset = node.argument("depth_ref"), node.argument("offset")
        channel = node.argument("component")
        arguments = [handle(texture, node.argument("sampler"), depth is not None)]
        arguments.append(vector_of(self._place(node, type, ir.F32)))
        if depth is not None:
            arguments.append(depth)
        if offset is not None:
            if not isinstance(offset, ir.Constant):
                self.require("gather_offsets", node)
            arguments.append(recast(offset, ir.I32))
        if channel is not None and depth is None:
            arguments.append(recast(channel, ir.I32))
        name = "textureGather" if offset is None else "textureGatherOffset"
        return _function(node, name, node.type, arguments)

    def _texel(self, node: ir.Builtin, texture: ir.Expr, type: ir.Texture) -> ir.Expr:
        self.require("texel_loads", node)
        arguments = [handle(texture, None, False)]
        if type.kind != "subpass":
            arguments.append(vector_of(self._place(node, type, ir.I32)))
        for parameter in ["level", "sample_index"]:
            argument = node.argument(parameter)
            if argument is not None:
                arguments.append(recast(argument, ir.I32))
        value = node.argument("value")
        if value is not None:
            return _function(node, "imageStore", ir.VOID, [*arguments, value])
        name = {"storage": "imageLoad", "subpass": "subpassLoad"}.get(type.kind, "texelFetch")
        return resized(_function(node, name, ir.vector(type.texel, 4), arguments), node.type.width)

    def _size(self, node: ir.Builtin, texture: ir.Expr, type: ir.Texture) -> ir.Expr:
        self.require("image_size" if type.kind == "storage" else "texel_loads", node)
        width = (2 if type.dimension == "cube" else self._width(type)) + int(type.arrayed)
        arguments, level = [handle(texture, None, False)], node.argument("level")
        if (
            type.kind != "storage"
            and not type.multisampled
            and type.dimension not in ("buffer", "rect")
        ):
            arguments.append(ir.constant(ir.I32, 0) if level is None else recast(level, ir.I32))
        name = "imageSize" if type.kind == "storage" else "textureSize"
        size = _function(node, name, ir.shaped(ir.I32, width), arguments)
        if node.name == "textureNumLayers":
            return recast(component(size, width - 1), ir.U32)
        return recast(resized(size, node.type.width), ir.U32)

    def _count(self, node: ir.Builtin, texture: ir.Expr, type: ir.Texture) -> ir.Expr:
        feature, name, role = _COUNTS[node.name]
        if self.target.has(feature) or self.target.vulkan or not isinstance(texture, ir.Variable):
            self.require(feature, node)
            name = "imageSamples" if type.kind == "storage" else name
            return recast(_function(node, name, ir.I32, [handle(texture, None, False)]), ir.U32)
        details: dict[str, object] = {"kind": "uniform", "role": role, "of": texture.name}
        return ir.Load(self.target.hidden_uniform(f"{texture.name}_{role}", ir.U32, details))

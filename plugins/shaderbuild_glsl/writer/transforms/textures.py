"""Turn image operations into GLSL's functions, whose names spell their operands.

    imageSampleProj(t, v, level, offset)   ->   textureProjLodOffset(t, v, level, offset)
    imageSparseSample(t, uv, level)        ->   sparseTextureLodARB(t, uv, level, result.texel)

ES has no 1D textures, so there one is a 2D texture of height 1. Where a version cannot count a
texture's levels or samples, the count is a hidden uniform. Legacy versions get the old functions.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import component, joined, named_arguments, recast, resized
from shaderbuild_glsl.writer.functions import COMBINED_SAMPLER
from shaderbuild_glsl.writer.rewriting import Pass, call
from shaderbuild_glsl.writer.target import Target

_AXES: Final = {"1d": 1, "buffer": 1, "2d": 2, "rect": 2, "3d": 3, "cube": 3}
_SHAPES: Final = {"1d": "1D", "2d": "2D", "3d": "3D", "cube": "Cube", "rect": "2DRect"}
_EFFECT: Final[int] = ir.traits.EFFECT | ir.traits.READS
_KEPT: Final[int] = _EFFECT | ir.traits.TEXTURE | ir.traits.DERIVATIVE
_WITHOUT_LEVELS: Final = ("buffer", "rect")


def run(module: ir.Module, target: Target) -> None:
    _Images(target, ir.traits.TEXTURE).run()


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
    return call(COMBINED_SAMPLER, pair, [texture] if sampler is None else [texture, sampler])


@final
class _Call:
    """One operation's operands by name, and the GLSL call that is being put together."""

    def __init__(self, node: ir.Builtin) -> None:
        type = node.arguments[0].type
        assert isinstance(type, ir.Texture)
        self.node = node
        self.type: ir.Texture = type
        self.given = named_arguments(node)
        self.is_sparse = "Sparse" in node.name
        self.name = ""
        self.arguments: list[ir.Expr] = []
        self.last: list[ir.Expr] = []
        """The arguments that follow a sparse function's texel."""

    def add(self, parameter: str, word: str = "") -> None:
        if parameter in self.given:
            self.name += word
            self.arguments.append(self.given[parameter])


@final
class _Images(Pass):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or not ir.is_image_operation(node):
            return node
        made, name = _Call(node), node.name
        self._start(made)
        if "Sample" in name and name != "imageSamples":
            self._sample(made)
        elif "Gather" in name:
            self._gather(made)
        elif name in ("imageSize", "imageLevels", "imageSamples", "imageQueryLod"):
            return self._query(made)
        else:
            self._texel(made)
        if made.is_sparse:
            return self._sparse(made)
        is_comparison = "depth_ref" in made.given and (self.target.es or not self.target.legacy)
        if node.type is ir.F32 and "Atomic" not in name and not is_comparison:
            return ir.Swizzle(_finished(made, ir.vector(ir.F32, 4)), "x")
        return _finished(made, node.type)

    def _start(self, made: _Call) -> None:
        given, type, name = made.given, made.type, made.node.name
        if type.kind == "storage":
            self.require("images", made.node)
        texture, sampler = given["texture"], given.get("sampler")
        compares = "depth_ref" in given
        if name in ("imageSize", "imageLevels", "imageQueryLod"):
            compares = type.kind == "depth" and type.combined
        first = handle(texture, sampler, compares)
        if sampler is not None and (_is_non_uniform(texture) or _is_non_uniform(sampler)):
            first = call("nonuniformEXT", first.type, [first])
        made.arguments.append(first)
        if self.target.es and type.dimension == "1d":
            self._as_two_axes(made)

    def _as_two_axes(self, made: _Call) -> None:
        given = made.given
        for parameter in ("ddx", "ddy", "offset"):
            if parameter in given:
                given[parameter] = resized(given[parameter], 2)
        if "coords" in given:
            whole = given["coords"]
            whole = whole if whole.type.width == 1 else self.out.keep(whole, "coords")
            parts = [component(whole, index) for index in range(whole.type.width)]
            middle: ir.Expr = ir.constant(parts[0].type, 0.5)
            if made.node.name == "imageSampleProj":
                middle = ir.binary("*", parts[1], 0.5)
            given["coords"] = joined([parts[0], middle, *parts[1:]])

    def _axes(self, type: ir.Texture) -> int:
        return 2 if self.target.es and type.dimension == "1d" else _AXES[type.dimension]

    def _sample(self, made: _Call) -> None:
        given, node = made.given, made.node
        made.name = "textureProj" if node.name == "imageSampleProj" else "texture"
        if "depth_ref" in given:
            self._compare(made)
        else:
            made.add("coords")
        if made.type.dimension == "rect":
            given.pop("level", None)
        made.add("level", "Lod")
        made.add("ddx", "Grad")
        made.add("ddy")
        if "offset" in given:
            self.require("texture_offsets", node)
            if given["offset"].traits & ir.traits.RUNTIME:
                self.require("varying_offsets", node)
            made.add("offset", "Offset")
        if "min_level" in given:
            self.require("level_clamp", node)
            made.add("min_level", "Clamp" if made.is_sparse else "ClampARB")
        made.last = [given["bias"]] if "bias" in given else []
        if self.target.legacy:
            made.name = self._legacy_name(made)

    def _compare(self, made: _Call) -> None:
        given, type = made.given, made.type
        axes, level = self._axes(type), given.get("level")
        is_layered, is_cube = type.arrayed and axes > 1, type.dimension == "cube"
        if level is not None and (is_layered or is_cube):
            self._compare_at(made, level)
        elif is_layered and "bias" in given:
            self.require("shadow_lod", made.node)
        elif is_layered and "offset" in given and "ddx" not in given:
            if self.target.es or self.target.version < 440:
                given["coords"] = self.out.keep(given["coords"], "coords")
                across = resized(given["coords"], axes)
                given["ddx"], given["ddy"] = ir.builtin("dpdx", across), ir.builtin("dpdy", across)
        coords, depth = given["coords"], given["depth_ref"]
        padding: list[ir.Expr] = [ir.constant(ir.F32, 0)] if axes == 1 and not type.arrayed else []
        if made.name == "textureProj":
            coords = self.out.keep(coords, "coords")
            parts = [resized(coords, axes), *padding, depth, ir.part(coords, axes)]
            made.arguments.append(joined(parts))
        elif coords.type.width == 4:
            made.arguments += [coords, depth]
        else:
            made.arguments.append(joined([coords, *padding, depth], ir.F32))

    def _compare_at(self, made: _Call, level: ir.Expr) -> None:
        """Only an extension compares at a level of an array or a cube, but zero can be had."""
        given, is_zero = made.given, isinstance(level, ir.Constant) and level.value == 0
        is_cube_array = made.type.dimension == "cube" and made.type.arrayed
        if is_zero and not is_cube_array:
            del given["level"]
            given["ddx"] = given["ddy"] = ir.constant(ir.vector(ir.F32, self._axes(made.type)), 0)
        elif is_zero and self.target.stage != "fragment":
            del given["level"]
        else:
            self.require("shadow_cube_lod" if is_cube_array else "shadow_lod", made.node)

    def _legacy_name(self, made: _Call) -> str:
        target, form = self.target, made.name.removeprefix("texture")
        compares, dimension = "depth_ref" in made.given, made.type.dimension
        shape = _SHAPES["2d" if target.es and dimension == "1d" else dimension]
        name = ("shadow" if compares else "texture") + shape + form
        is_explicit = "Lod" in form or "Grad" in form
        if compares and target.es:
            if is_explicit:
                self.require("shadow_level", made.node)
            return name + "EXT"
        if "Grad" in form or (is_explicit and target.stage != "vertex"):
            self.require("texture_lod", made.node)
            if dimension == "3d":
                self.require("texture_lod_3d", made.node)
            return name + ("EXT" if target.es else "ARB" if "Grad" in form else "")
        return name

    def _gather(self, made: _Call) -> None:
        given, node = made.given, made.node
        self.require("gather", node)
        made.name = "textureGather"
        made.add("coords")
        made.add("depth_ref")
        if "level" in given or "bias" in given:
            self.require("amd_gather", node)
            made.add("level", "Lod")
        if "offsets" in given or not isinstance(given.get("offset"), ir.Constant | None):
            self.require("gather_offsets", node)
        made.add("offset", "Offset")
        made.add("offsets", "Offsets")
        made.name += "AMD" if "level" in given else ""
        made.last = [given[each] for each in ("component", "bias") if each in given]

    def _texel(self, made: _Call) -> None:
        given, type, node = made.given, made.type, made.node
        self.require("texel_loads", node)
        if node.name.startswith("fragment"):
            self.require("amd_fragment_mask", node)
            made.name = node.name + "AMD"
        elif node.name.startswith("imageAtomic"):
            made.name = self._atomic(made)
        elif type.kind == "storage":
            made.name = "imageStore" if "value" in given else "imageLoad"
            if "level" in given:
                self.require("amd_image_levels", node)
                made.name += "LodAMD"
        elif type.kind == "subpass":
            made.name = "subpassLoad"
        else:
            made.name = "texelFetch"
            if not type.multisampled and type.dimension not in _WITHOUT_LEVELS:
                given.setdefault("level", ir.constant(ir.I32, 0))
            else:
                given.pop("level", None)
        offset = given.get("offset")
        if offset is not None and (type.multisampled or not isinstance(offset, ir.Constant)):
            shift = resized(given.pop("offset"), given["coords"].type.width)
            given["coords"] = ir.binary("+", given["coords"], shift)
        for parameter in ("coords", "level", "sample_index"):
            made.add(parameter)
        made.add("offset", "Offset")
        made.add("compare")
        made.add("value")

    def _atomic(self, made: _Call) -> str:
        node, texel = made.node, made.type.texel
        self.require("image_atomics", node)
        if texel.is_float and node.name not in ("imageAtomicExchange", "imageAtomicStore"):
            self.require("float_atomics", node)
            if node.name.endswith(("Min", "Max")):
                self.require("float_atomics2", node)
        if node.name == "imageAtomicLoad":
            made.given["value"] = ir.constant(texel, -0.0)
            return "imageAtomicAdd"
        return "imageAtomicExchange" if node.name == "imageAtomicStore" else node.name

    def _query(self, made: _Call) -> ir.Expr:
        node, type = made.node, made.type
        if node.name == "imageQueryLod":
            self.require("query_lod", node)
            made.name = "textureQueryLod"
            made.add("coords")
            return _finished(made, node.type)
        prefix = "image" if type.kind == "storage" else "texture"
        found = self._size(made, prefix) if node.name == "imageSize" else self._count(made, prefix)
        return recast(found, ir.scalar_of(node.type))

    def _size(self, made: _Call, prefix: str) -> ir.Expr:
        type, width = made.type, made.node.type.width
        self.require("image_size" if type.kind == "storage" else "texel_loads", made.node)
        made.name = prefix + "Size"
        if prefix == "texture" and not type.multisampled and type.dimension not in _WITHOUT_LEVELS:
            made.arguments.append(made.given.get("level") or ir.constant(ir.I32, 0))
        if self.target.es and type.dimension == "1d":
            size = _finished(made, ir.vector(ir.I32, width + 1))
            return ir.Swizzle(size, "xz" if type.arrayed else "x")
        return _finished(made, ir.shaped(ir.I32, width))

    def _count(self, made: _Call, prefix: str) -> ir.Expr:
        target, texture = self.target, made.given["texture"]
        role = "levels" if made.node.name == "imageLevels" else "samples"
        is_hidden = not target.has("query_" + role) and not target.vulkan
        if is_hidden and isinstance(texture, ir.Variable):
            details: dict[str, object] = {"kind": "uniform", "role": role, "of": texture.name}
            return ir.Load(target.hidden_uniform(f"{texture.name}_{role}", ir.U32, details))
        self.require("query_" + role, made.node)
        made.name = "textureQueryLevels" if role == "levels" else prefix + "Samples"
        return _finished(made, ir.I32)

    def _sparse(self, made: _Call) -> ir.Expr:
        self.require("sparse", made.node)
        result = self.out.var("result", made.node.type)
        ending = "" if made.name.endswith("AMD") else "ARB"
        name = f"sparse{made.name[0].upper()}{made.name[1:]}{ending}"
        arguments = [*made.arguments, ir.Field(result, 1), *made.last]
        own = made.node.traits & _KEPT
        self.out.store(ir.Field(result, 0), ir.Intrinsic(name, ir.I32, arguments, own))
        return ir.Load(result)


def _finished(made: _Call, type: ir.Type) -> ir.Expr:
    node = made.node
    arguments = made.arguments + made.last
    return ir.Intrinsic(made.name, type, arguments, node.traits & _KEPT, False, node.pos)


def _is_non_uniform(place: ir.Expr) -> bool:
    while isinstance(place, ir.Index):
        if isinstance(place.index, ir.Intrinsic) and place.index.name == "nonuniformEXT":
            return True
        place = place.base
    return False

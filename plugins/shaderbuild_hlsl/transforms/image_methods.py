"""Turn a wide module's image operations into the methods of HLSL's texture objects.

    imageSample(t, s, uv, bias, offset)   ->   t.SampleBias(s, uv, bias, offset)
    imageFetch(t, xy, level)              ->   t.Load(vec3i(xy, level))

What HLSL has no method for stays, for `refuse_wide`. The texel of a depth texture, or of one with
atomics, is `(x, 0, 0, 1)`, as in Vulkan. A storage cube is an array of its faces. A sparse
operation ends with a placeholder for its status, and is wrapped for `sparse_status`.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.requirements import require_dxil, require_model
from shaderbuild_hlsl.lowering.textures import AXES, CHANNELS, KEPT_TRAITS, dimensions, is_view
from shaderbuild_hlsl.lowering.walk import Lowering, components, joined
from shaderbuild_hlsl.spellings import STATUS, WITH_STATUS

_SUFFIXES: Final = {"bias": "Bias", "level": "Level", "ddx": "Grad"}
_GATHERED: Final = ((0, 1), (1, 1), (1, 0), (0, 0))
"""Where each texel of a gather lies among the four."""
_LOWEST_OFFSET: Final = -32


def run(module: ir.Module, context: Context) -> None:
    if module.wide:
        _Methods(module, context).run()


@final
class _Operation:
    """An image operation. `result` is its type without the code of a sparse one."""

    def __init__(self, node: ir.Builtin, is_scalar: bool) -> None:
        type = node.arguments[0].type
        assert isinstance(type, ir.Texture)
        self.node = node
        self.type: ir.Texture = type
        self.named = {each: node.arguments[i] for i, each in enumerate(node.overload.parameters)}
        self.is_sparse = "Sparse" in node.name
        self.is_scalar = is_scalar or type.kind == "depth"
        self.result = ir.part_of(node.type, 1) if self.is_sparse else node.type

    def method(self, name: str, type: ir.Type, arguments: list[ir.Expr]) -> ir.Expr:
        node = self.node
        given = [node.arguments[0], *arguments]
        if self.is_sparse:
            given.append(ir.Intrinsic(STATUS, ir.U32, []))
        return ir.Intrinsic(name, type, given, node.traits & KEPT_TRAITS, name[0] != "[", node.pos)

    def texel(self, name: str, arguments: list[ir.Expr]) -> ir.Expr:
        scalar = self.type.texel
        if not self.is_scalar or self.result is scalar:
            return self.method(name, self.result, arguments)
        rest: list[ir.Expr] = [ir.constant(scalar, number) for number in (0, 0, 1)]
        return ir.Construct(self.result, [self.method(name, scalar, arguments), *rest])

    def offset(self, is_needed: bool) -> list[ir.Expr]:
        """The offset, as a literal if it can be. Zero holds its place if more is to follow."""
        offset, dimension = self.named.get("offset"), self.type.dimension
        if isinstance(offset, ir.Constant):
            return [ir.Constant(offset.type, offset.value)]
        if offset is not None:
            return [offset]
        return self.no_offset() if is_needed and dimension != "cube" else []

    def no_offset(self) -> list[ir.Expr]:
        return [ir.constant(ir.shaped(ir.I32, AXES[self.type.dimension]), 0)]

    def has_fitting_sampler(self) -> bool:
        return ("depth_ref" in self.named) == (self.named["sampler"].type is ir.COMPARISON_SAMPLER)


@final
class _Methods(Lowering):
    def __init__(self, module: ir.Module, context: Context) -> None:
        super().__init__(module, ir.traits.TEXTURE | ir.traits.EXTENDED)
        self.context = context

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin):
            return node
        if node.name == "sparseTexelsResident":
            status = ir.convert(node.arguments[0], ir.U32)
            return ir.Intrinsic("CheckAccessFullyMapped", ir.BOOL, [status], pos=node.pos)
        if not ir.is_image_operation(node):
            return node
        is_scalar = node.arguments[0].type in self.context.notes["scalar_textures"]
        operation = _Operation(node, is_scalar)
        made = self._lowered(operation, node.name.replace("Sparse", "").removeprefix("image"))
        if made is None or not operation.is_sparse:
            return made or node
        return ir.Intrinsic(WITH_STATUS, node.type, [made], pos=node.pos)

    def _lowered(self, operation: _Operation, name: str) -> ir.Expr | None:
        if name == "Sample" or name == "SampleProj":
            return self._sample(operation) if operation.has_fitting_sampler() else None
        if name == "Gather":
            return self._gather(operation) if operation.has_fitting_sampler() else None
        if name == "Read" or name == "Write":
            return None if "level" in operation.named else self._access(operation)
        if name == "Fetch":
            return _fetch(operation)
        if name == "QueryLod":
            return self._level(operation)
        if name == "Size" or name == "Levels" or name == "Samples":
            return self._query(operation, name)
        return None

    def _require(self, operation: _Operation, model: str, what: str) -> None:
        require_dxil(self.module, self.context, model, what, operation.node.pos)

    def _sample(self, operation: _Operation) -> ir.Expr:
        named = operation.named
        level, compares = named.get("level"), "depth_ref" in named
        if operation.node.name == "imageSampleProj":
            whole = self.out.keep(named["coords"], "coords")
            count = whole.type.width - 1
            named["coords"] = components(whole, 0, count)
            for key in ["coords", "depth_ref"] if compares else ["coords"]:
                named[key] = ir.binary("/", named[key], ir.part(whole, count))
        name = "SampleCmp" if compares else "Sample"
        name += "".join([suffix for key, suffix in _SUFFIXES.items() if key in named])
        if compares and isinstance(level, ir.Constant) and level.value == 0:
            name += "Zero"
            del named["level"]
        elif compares and name != "SampleCmp":
            self._require(operation, "6.8" if level is None else "6.7", f"`{name}`")
        if not operation.type.texel.is_float:
            require_model(self.context, "6.7")
        if not isinstance(named.get("offset"), ir.Constant | None):
            self._require(operation, "6.7", "a sample at an offset that is no constant")
        keys = ["sampler", "coords", "depth_ref", "bias", "level", "ddx", "ddy"]
        arguments = [named[key] for key in keys if key in named]
        arguments += operation.offset(operation.is_sparse or "min_level" in named)
        if level is None and (operation.is_sparse or "min_level" in named):
            arguments.append(named.get("min_level") or ir.constant(ir.F32, 0))
        return operation.texel(name, arguments)

    def _gather(self, operation: _Operation) -> ir.Expr | None:
        named, channel = operation.named, operation.named.get("component")
        if "bias" in named or "level" in named or not isinstance(channel, ir.Constant | None):
            return None
        if channel is not None and not 0 <= channel.value < (1 if operation.is_scalar else 4):
            return None
        name = "GatherCmpRed" if channel is None else "Gather" + CHANNELS[channel.value]
        given = [named[key] for key in ("sampler", "coords", "depth_ref") if key in named]
        type = operation.result
        if "offsets" not in named:
            return operation.method(name, type, given + operation.offset(operation.is_sparse))
        # SPIR-V takes the texel `w` of each offset's four, and DXIL takes x, y, z and w in turn.
        offsets = [ir.part(named["offsets"], index) for index in range(4)]
        if not operation.is_sparse:
            given = [self.out.keep(each) for each in given]
            gathers = [operation.method(name, type, [*given, each]) for each in offsets]
            return ir.Construct(type, [ir.part(each, 3) for each in gathers])
        if not self.context.options["vulkan"]:
            for index, (right, down) in enumerate(_GATHERED):
                x, y = ir.evaluate(offsets[index], {})
                if min(x - right, y - down) < _LOWEST_OFFSET:
                    return None
                offsets[index] = ir.Constant(offsets[index].type, (x - right, y - down))
        return operation.method(name, type, given + offsets)

    def _access(self, operation: _Operation) -> ir.Expr:
        named, type = operation.named, operation.type
        if operation.is_sparse:
            if not is_view(type, self.context):
                return _fetch(operation)
            keys = [key for key in ("coords", "sample_index") if key in named]
            return operation.texel("Load", [named[key] for key in keys])
        at = [ir.convert(named["coords"], ir.U32)]
        brackets = "[]"
        if type.multisampled:
            at, brackets = [ir.convert(named["sample_index"], ir.U32), *at], "[][]"
        if "value" not in named:
            return operation.texel(brackets, at)
        value = components(named["value"], 0, 1) if operation.is_scalar else named["value"]
        return operation.method(brackets + "=", ir.VOID, [*at, value])

    def _level(self, operation: _Operation) -> ir.Expr:
        sampler = operation.named["sampler"]
        if sampler.type is ir.COMPARISON_SAMPLER:
            self._require(operation, "6.8", "a query of the level with a comparison sampler")
        given = [sampler, self.out.keep(operation.named["coords"], "coords")]
        names = ["CalculateLevelOfDetail", "CalculateLevelOfDetailUnclamped"]
        levels = [operation.method(each, ir.F32, given) for each in names]
        return ir.Construct(operation.result, levels, operation.node.pos)

    def _query(self, operation: _Operation, asked: str) -> ir.Expr:
        """The results are the size, then the layers, then the levels or the samples."""
        node, type, level = operation.node, operation.type, operation.named.get("level")
        arguments = {"t": node.arguments[0]}
        if level is not None or asked == "Levels":
            arguments["level"] = ir.u32(0) if level is None else ir.convert(level, ir.U32)
        has_faces = type.kind == "storage" and type.dimension == "cube"
        count = AXES[type.dimension] + int(type.arrayed or has_faces)
        count += int(type.multisampled or len(arguments) > 1)
        name = ("level_dimensions_" if len(arguments) > 1 else "dimensions_") + type.shape
        results = self.call(name, arguments, lambda o, given: dimensions(o, given, count), node.pos)
        if has_faces and type.arrayed:
            results = ir.binary("/", results, ir.Constant(results.type, (1, 1, 6)))
        first = 0 if asked == "Size" else count - 1
        return ir.convert(components(results, first, node.type.width), ir.I32)


def _fetch(operation: _Operation) -> ir.Expr:
    named, type, coords = operation.named, operation.type, operation.named["coords"]
    if "offset" in named:
        layer = [ir.constant(ir.I32, 0)] if type.arrayed else []
        coords = ir.binary("+", coords, joined(ir.I32, [named["offset"], *layer]))
    if type.dimension == "buffer":
        return operation.texel("Load", [coords])
    if type.multisampled:
        arguments = [coords, named["sample_index"]]
    else:
        arguments = [joined(ir.I32, [coords, named.get("level") or ir.constant(ir.I32, 0)])]
    return operation.texel(
        "Load", arguments + (operation.no_offset() if operation.is_sparse else [])
    )

"""Describe an entry point's interface as JSON-ready data. `docs/reflection.md` has the format."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

from shaderbuild import ir
from shaderbuild.pipeline.sizes import Sizes

Json = dict[str, Any]

_TRAIT_FEATURES = {
    "f16": ir.traits.F16,
    "f64": ir.traits.F64,
    "int8": ir.traits.INT8,
    "int16": ir.traits.INT16,
    "int64": ir.traits.INT64,
    "subgroups": ir.traits.SUBGROUP,
    "immediates": ir.traits.IMMEDIATE,
}
_BUILTIN_FEATURES = {
    "clip_distances": "clip_distances",
    "primitive_index": "primitive_index",
    "subgroup_size": "subgroups",
    "subgroup_invocation_id": "subgroups",
    "subgroup_id": "subgroups",
    "num_subgroups": "subgroups",
}
_PAYLOAD_SPACES = frozenset(
    """task_payload ray_payload incoming_ray_payload callable_data incoming_callable_data
    hit_attribute shader_record""".split()
)
_SIZE_LIMIT = 1 << 31


def reflect(module: ir.Module, overrides: Mapping[ir.Override, ir.Value]) -> Json:
    """The reflection of a module that `ir.extract` gave, before any transform."""
    describer = _Describer(module, overrides)
    entry = module.entry_points[0] if module.entry_points else None
    reflection: Json = {
        "entry_point": entry.name if entry else "",
        "function": entry.name if entry else "",
        "stage": entry.stage if entry else "compute",
    }
    if entry is None:
        reflection["workgroup_size"] = [1, 1, 1]
    elif entry.workgroup_size:
        reflection["workgroup_size"] = [describer.size(each) for each in entry.workgroup_size]
        if math.prod(each or 1 for each in reflection["workgroup_size"]) > ir.U32.highest:
            message = "a workgroup must have fewer than 2^32 invocations, since a u32 counts them"
            raise module.error(message, entry.workgroup_size[0].pos)
    if entry and entry.subgroup_size:
        reflection["subgroup_size"] = describer.size(entry.subgroup_size)

    resources = sorted(
        (variable for variable in module.variables if variable.binding >= 0),
        key=lambda variable: (variable.group, variable.binding),
    )
    inputs: list[Json] = []
    outputs: list[Json] = []
    if entry:
        for parameter in entry.function.parameters:
            inputs += describer.interface(parameter.name, parameter.type, parameter.io)
        outputs += describer.interface("", entry.function.result, entry.function.result_io)
    for variable in module.variables:
        if variable.space == "input" or variable.space == "output":
            (inputs if variable.space == "input" else outputs).extend(describer.crossing(variable))
    if not module.rules.checked:
        reflection["modes"] = entry.modes.copy() if entry else {}
        reflection["payloads"] = [
            describer.payload(each) for each in module.variables if each.space in _PAYLOAD_SPACES
        ]
    reflection |= {
        "bindings": [describer.binding(variable) for variable in resources],
        "immediates": describer.sole_variable("immediate"),
        "pixel_local": describer.sole_variable("pixel_local"),
        "hidden": [],
        "inputs": inputs,
        "outputs": outputs,
        "overrides": [describer.override(each) for each in module.overrides if each.id >= 0],
        "structs": describer.structs,
        "features": sorted(set(_features(module, inputs + outputs))),
        "requirements": {},
    }
    return reflection


def _features(module: ir.Module, interface: list[Json]) -> Iterator[str]:
    traits = ir.module_traits(module)
    yield from (name for name, bit in _TRAIT_FEATURES.items() if traits & bit)
    for value in interface:
        if value.get("blend_src"):  # Outside WGSL, an ordinary output may state the index 0.
            yield "dual_source_blending"
        if "color" in value:
            yield "framebuffer_fetch"
        if value.get("builtin") in _BUILTIN_FEATURES:
            yield _BUILTIN_FEATURES[value["builtin"]]
    if any(variable.space == "pixel_local" for variable in module.variables):
        yield "pixel_local"
    if any(entry.subgroup_size for entry in module.entry_points):
        yield "subgroup_size_control"


class _Describer:
    def __init__(self, module: ir.Module, overrides: Mapping[ir.Override, ir.Value]) -> None:
        self.module = module
        self.overrides = ir.evaluate_overrides(module.overrides, overrides)
        self.defaults = ir.evaluate_overrides(module.overrides, {}) if overrides else self.overrides
        self.sizes = Sizes(module, self.overrides)
        self.structs: Json = {}

    def value(self, node: ir.Expr, overrides: Mapping[ir.Override, ir.Value]) -> ir.Value:
        """None where an override has no value. The transform that needs one reports it."""
        try:
            return node.value if isinstance(node, ir.Constant) else ir.evaluate(node, overrides)
        except ir.EvaluationError:
            return None

    def size(self, node: ir.Expr) -> ir.Value:
        size = self.value(node, self.overrides)
        if size is not None and not 0 < size < _SIZE_LIMIT:
            message = f"a workgroup or subgroup size must be a positive i32, and this is {size}"
            raise self.module.error(message, node.pos)
        return size

    def override(self, override: ir.Override) -> Json:
        return {
            "name": override.name,
            "id": override.id,
            "has_id": override.has_id,
            "type": self.type(override.type),
            "default": self.value(override, self.defaults),
            "value": self.value(override, self.overrides),
        }

    def sole_variable(self, space: str) -> Json | None:
        """An entry point has at most one variable in `space`."""
        for variable in self.module.variables:
            if variable.space == space:
                self.sizes.refuse_overlaps(variable.store, variable)
                return {"name": variable.name, "type": self.type(variable.store)}
        return None

    def binding(self, variable: ir.Variable) -> Json:
        store, kind, access = variable.store, f"{variable.space}_buffer", variable.access
        more: Json = {k: v for k, v in variable.decorations.items() if k != "descriptors"}
        while "descriptors" in variable.decorations and isinstance(store, ir.Array):
            count, outer = self.sizes.count(store), more.get("count", 1)
            more["count"], store = count and outer and count * outer, store.element
        self.sizes.refuse_overlaps(store, variable)
        if isinstance(store, ir.Opaque):
            kind = store.name
        elif isinstance(store, ir.Sampler):
            kind, access = "comparison_sampler" if store.comparison else "sampler", "read"
        elif isinstance(store, ir.Texture):
            kind = "texture" if store.kind == "sampled" else f"{store.kind}_texture"
            access = store.access
            more |= {"combined": True} if store.combined else {}
        return {
            "name": variable.name,
            "group": variable.group,
            "binding": variable.binding,
            "kind": kind,
            "access": access,
            "type": self.type(store),
            **more,
        }

    def payload(self, variable: ir.Variable) -> Json:
        described = {
            "name": variable.name,
            "kind": variable.space,
            "type": self.type(variable.store),
        }
        return described | (variable.io.given() if variable.io else {})

    def crossing(self, variable: ir.Variable) -> Iterator[Json]:
        """A stage input or output that is a variable. A block's members say where they go."""
        given = variable.io.given() if variable.io else {}
        yield {
            "name": variable.name,
            "type": self.type(variable.store),
            **given,
            **variable.decorations,
        }

    def interface(self, name: str, type: ir.Type, io: ir.Interface | None) -> Iterator[Json]:
        if io is not None:
            yield {"name": name, "type": self.type(type), **io.given()}
        elif isinstance(type, ir.Struct):
            for member in type.members:
                yield from self.interface(member.name, member.type, member.io)

    def type(self, type: ir.Type) -> Json:
        described: Json = {"kind": type.__class__.__name__.lower(), "name": type.name}
        if isinstance(type, ir.Sampler):
            return described | {"comparison": type.comparison}
        if isinstance(type, ir.Texture):
            described |= {
                "dimension": type.dimension,
                "arrayed": type.arrayed,
                "multisampled": type.multisampled,
                "scalar": type.texel.name,
            }
            return described | {"format": type.format} if type.format else described
        described |= {"size": self.sizes.fixed(type), "align": type.align}
        if type.scalar is not None:
            described["scalar"] = type.scalar.name
        if isinstance(type, ir.Vector):
            described["count"] = type.count
        elif isinstance(type, ir.Matrix):
            described |= {"columns": type.columns, "rows": type.rows, "stride": type.stride}
        elif isinstance(type, ir.Array):
            element = self.type(type.element)
            described |= {
                "element": element,
                "count": self.sizes.count(type),
                "stride": type.stride,
            }
        elif isinstance(type, ir.Struct) and type.name not in self.structs:
            members = [
                self.member(each) for each in type.members if "filler" not in each.decorations
            ]
            layout = {"size": self.sizes.fixed(type), "align": type.align, "members": members}
            self.structs[type.name] = layout
        return described

    def member(self, member: ir.Member) -> Json:
        size = self.sizes.of_member(member)
        described: Json = {"name": member.name, "offset": member.offset, "size": size}
        described["type"] = self.type(member.type)
        if member.matrix_stride:
            described |= {"matrix_stride": member.matrix_stride, "row_major": member.row_major}
        if not self.module.rules.checked and member.io is not None:
            described |= member.io.given()
        return described | member.decorations

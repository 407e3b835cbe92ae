"""Declare the stage: its extension, its execution modes, and its payloads.

    input_primitive: triangles, output_vertices: 3   ->   layout(triangles) in;
                                                          layout(max_vertices = 3) out;

GLSL names a ray's payload by a location, so each gets one that no other has.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_glsl.writer.declaration import declaration_of
from shaderbuild_glsl.writer.target import Target

RAY_STAGES: Final = ("ray_generation", "intersection", "any_hit", "closest_hit", "miss", "callable")

_FEATURES: Final = {
    "geometry": "geometry",
    "tess_control": "tessellation",
    "tess_evaluation": "tessellation",
    "task": "mesh",
    "mesh": "mesh",
    **dict.fromkeys(RAY_STAGES, "ray_tracing"),
}
# For each mode: the feature that it needs, and its declaration, with `{}` for its operand.
_MODES: Final[dict[str, tuple[str, str]]] = {
    "early_fragment_tests": ("early_tests", "layout(early_fragment_tests) in;"),
    "post_depth_coverage": ("post_depth_coverage", "layout(post_depth_coverage) in;"),
    "require_full_quads": ("quad_control", "layout(full_quads) in;"),
    "quad_derivatives": ("quad_control", "layout(quad_derivatives) in;"),
    "input_primitive": ("", "layout({}) in;"),
    "spacing": ("", "layout({}_spacing) in;"),
    "winding": ("", "layout({}) in;"),
    "point_mode": ("", "layout(point_mode) in;"),
    "output_vertices": ("", "layout(max_vertices = {}) out;"),
    "output_primitives": ("", "layout(max_primitives = {}) out;"),
    "output_primitive": ("", "layout({}) out;"),
    "invocations": ("invocations", "layout(invocations = {}) in;"),
    "interlock": ("interlock", "layout({}) in;"),
    "derivative_group": ("compute_derivatives", "layout(derivative_group_{}NV) in;"),
}
_FRAG_COORD_MODES: Final = ("origin_lower_left", "pixel_center_integer")
_PATCH_MODES: Final = ("input_primitive", "spacing", "winding", "point_mode")
_NV_STORAGE: Final = {
    "ray_payload": "rayPayloadNV",
    "incoming_ray_payload": "rayPayloadInNV",
    "callable_data": "callableDataNV",
    "incoming_callable_data": "callableDataInNV",
    "hit_attribute": "hitAttributeNV",
}


def is_nv(target: Target) -> bool:
    return "nv" in target.module.entry_points[0].modes


def run(module: ir.Module, target: Target) -> None:
    entry = module.entry_points[0]
    if entry.stage in _FEATURES:
        vendor = "_nv" if is_nv(target) else ""
        target.require(_FEATURES[entry.stage] + vendor, entry.function.pos)
    for mode, value in entry.modes.items():
        _declare_mode(target, entry, mode, value)
    by_id: dict[int, ir.Override] = {}
    for override in module.overrides:
        if override.id >= 0 and by_id.setdefault(override.id, override) is not override:
            message = "cannot give two different constants one id; give them their values"
            raise target.error(f"{'Vulkan ' * target.vulkan}GLSL {message}", override)
    for family in ("ray_payload", "callable_data"):
        _locate([each for each in module.variables if each.space.endswith(family)])
    for variable in module.variables:
        _qualify(target, variable)


def _declare_mode(target: Target, entry: ir.EntryPoint, mode: str, value: int | str) -> None:
    stage, pos = entry.stage, entry.function.pos
    # GLSL states each mode of tessellation in one of its stages only. All are in the reflection.
    is_elsewhere = stage == "tess_control" and mode in _PATCH_MODES
    is_elsewhere |= stage == "tess_evaluation" and mode == "output_vertices"
    if is_elsewhere or (mode == "invocations" and value == 1) or mode in ("nv", "xfb", "depth"):
        return
    if mode in _FRAG_COORD_MODES:
        _declare_origin(target, mode, pos)
    elif mode == "output_vertices" and stage == "tess_control":
        target.layouts.append(f"layout(vertices = {value}) out;")
    elif mode in _MODES:
        feature, line = _MODES[mode]
        if feature:
            target.require("ext_" + feature if target.es and "post" in mode else feature, pos)
        if mode == "interlock" and str(value).startswith("shading_rate"):
            target.require("shading_rate_image", pos)
        target.layouts.append(line.format(value))
    else:
        raise target.module.error(f"the GLSL back end has no execution mode `{mode}`", pos)


def _declare_origin(target: Target, mode: str, pos: int) -> None:
    if target.vulkan or (mode == "pixel_center_integer" and (target.es or target.version < 150)):
        raise target.module.error(f"{target.title()} has no execution mode `{mode}`", pos)
    if mode == "pixel_center_integer":
        target.layouts.append("layout(pixel_center_integer) in vec4 gl_FragCoord;")


def _locate(variables: list[ir.Variable]) -> None:
    wanted = {each.io.location for each in variables if each.io is not None}
    taken: set[int] = set()
    for variable in variables:
        location = -1 if variable.io is None else variable.io.location
        if location < 0 or location in taken:
            location = min(set(range(len(variables) + len(wanted))) - taken - wanted)
        taken.add(location)
        declaration_of(variable).location = location
        declaration_of(variable).layout.append(f"location = {location}")


def _qualify(target: Target, variable: ir.Variable) -> None:
    store = variable.store
    if is_nv(target) and variable.space in _NV_STORAGE:
        declaration_of(variable).storage = _NV_STORAGE[variable.space]
    if variable.space == "shader_record":
        declaration_of(variable).layout.append("shaderRecord" + ("NV" if is_nv(target) else "EXT"))
        target.name((variable, "block"), variable.name + "_block")
    is_unbounded = isinstance(store, ir.Array) and store.runtime_sized
    if is_unbounded and "descriptors" in variable.decorations:
        target.require("nonuniform", variable)
    if ir.innermost(store) is ir.ACCELERATION_STRUCTURE and target.stage not in RAY_STAGES:
        target.require("ray_query", variable)

"""Declare the stage: its extension, its execution modes, and its payloads.

    input_primitive: triangles, output_vertices: 3   ->   layout(triangles) in;
                                                          layout(max_vertices = 3) out;

GLSL names a ray's payload by a location, so each gets one that no other has.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.declaration import declaration_of
from shaderbuild_glsl.writer.target import Target, target_of

RAY_STAGES: Final = ("ray_generation", "intersection", "any_hit", "closest_hit", "miss", "callable")

_FEATURES: Final = {
    "geometry": "geometry",
    "tess_control": "tessellation",
    "tess_evaluation": "tessellation",
    "task": "mesh",
    "mesh": "mesh",
    **dict.fromkeys(RAY_STAGES, "ray_tracing"),
}
# For each mode with no operand: the feature that it needs, and its declaration.
_FLAGS: Final[dict[str, tuple[str, str]]] = {
    "early_fragment_tests": ("early_tests", "layout(early_fragment_tests) in;"),
    "post_depth_coverage": ("post_depth_coverage", "layout(post_depth_coverage) in;"),
    "require_full_quads": ("quad_control", "layout(full_quads) in;"),
    "quad_derivatives": ("quad_control", "layout(quad_derivatives) in;"),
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


def run(module: ir.Module, context: Context) -> None:
    target, entry = target_of(module, context), module.entry_points[0]
    if entry.stage in _FEATURES:
        target.require(
            _FEATURES[entry.stage] + ("_nv" if is_nv(target) else ""), entry.function.pos
        )
    for mode, value in entry.modes.items():
        _declare_mode(target, entry, mode, value)
    ids = [override.id for override in module.overrides if override.id >= 0]
    if len(set(ids)) < len(ids):
        message = "cannot give two different constants one id; give them their values"
        raise module.error(f"{'Vulkan ' * target.vulkan}GLSL {message}")
    for family in ("ray_payload", "callable_data"):
        _locate([each for each in module.variables if each.space.endswith(family)])
    for variable in module.variables:
        _qualify(target, variable)


def _declare_mode(target: Target, entry: ir.EntryPoint, mode: str, value: int | str) -> None:
    stage, pos, line = entry.stage, entry.function.pos, ""
    if mode in _FLAGS:
        feature, line = _FLAGS[mode]
        target.require("ext_" + feature if target.es and "post" in mode else feature, pos)
    elif mode in _PATCH_MODES and stage == "tess_control":
        return  # GLSL states these in the evaluation stage only. They are in the reflection.
    elif mode in _PATCH_MODES:
        word = (
            "point_mode"
            if mode == "point_mode"
            else f"{value}_spacing"
            if mode == "spacing"
            else value
        )
        line = f"layout({word}) in;"
    elif mode == "output_vertices":
        if stage == "tess_evaluation":
            return
        line = f"layout({'vertices' if stage == 'tess_control' else 'max_vertices'} = {value}) out;"
    elif mode == "output_primitives":
        line = f"layout(max_primitives = {value}) out;"
    elif mode == "output_primitive":
        line = f"layout({value}) out;"
    elif mode == "invocations":
        if value == 1:
            return
        target.require("invocations", pos)
        line = f"layout(invocations = {value}) in;"
    elif mode == "interlock":
        target.require("interlock", pos)
        if str(value).startswith("shading_rate"):
            target.require("shading_rate_image", pos)
        line = f"layout({value}) in;"
    elif mode == "derivative_group":
        target.require("compute_derivatives", pos)
        line = f"layout(derivative_group_{value}NV) in;"
    elif mode in _FRAG_COORD_MODES:
        _declare_origin(target, mode, pos)
    elif mode not in ("nv", "xfb", "depth"):
        raise target.module.error(f"the GLSL back end has no execution mode `{mode}`", pos)
    if line:
        target.layouts.append(line)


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
    store, pos = variable.store, variable.pos
    if is_nv(target) and variable.space in _NV_STORAGE:
        declaration_of(variable).storage = _NV_STORAGE[variable.space]
    if variable.space == "shader_record":
        declaration_of(variable).layout.append(
            "shaderRecordNV" if is_nv(target) else "shaderRecordEXT"
        )
        target.name((variable, "block"), variable.name + "_block")
    if (
        "descriptors" in variable.decorations
        and isinstance(store, ir.Array)
        and store.runtime_sized
    ):
        target.require("nonuniform", pos)
    if ir.innermost(store) is ir.ACCELERATION_STRUCTURE and target.stage not in RAY_STAGES:
        target.require("ray_query", pos)

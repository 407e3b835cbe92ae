"""Finish the declarations of the inputs and outputs.

Decorations become qualifiers: `patch`, `perprimitiveEXT`, streams and transform feedback. In a
stage that sees several vertices or primitives, built-in values become members of `gl_in` and the
like.

    position[i]   ->   gl_in[i].gl_Position

Such a block is declared again where a member needs a length or a qualifier, and with
`separate_shader_objects`.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_glsl.writer.builtin_values import PER_VERTEX
from shaderbuild_glsl.writer.declaration import declaration_of
from shaderbuild_glsl.writer.target import Target, Where
from shaderbuild_glsl.writer.transforms.block_copies import is_decorated, is_patch_input
from shaderbuild_glsl.writer.transforms.execution_modes import RAY_STAGES, is_nv

# For each decoration: its word, with `#` for EXT or NV, and the feature that it needs.
_QUALIFIERS: Final[dict[str, tuple[str, str]]] = {
    "patch": ("patch", ""),
    "per_primitive": ("perprimitive#", "mesh"),
    "per_vertex": ("pervertexEXT", "barycentrics"),
    "per_task": ("taskNV", "mesh_nv"),
    "explicit_interpolation": ("__explicitInterpAMD", "amd_vertex"),
}
_LAYOUTS: Final = {
    "stream": "streams",
    "xfb_buffer": "transform_feedback",
    "xfb_stride": "transform_feedback",
    "xfb_offset": "transform_feedback",
    "passthrough": "passthrough",
}
_PLAIN: Final = ("block", "relaxed", "filler")
_VERTEX_ARRAYS: Final = {
    "input tess_control": "gl_in",
    "output tess_control": "gl_out",
    "input tess_evaluation": "gl_in",
    "input geometry": "gl_in",
    "output mesh": "gl_MeshVertices#",
}
_PER_PRIMITIVE: Final = (
    "primitive_index layer viewport_index cull_primitive primitive_shading_rate".split()
)


def run(module: ir.Module, target: Target) -> None:
    members: dict[str, list[ir.Variable]] = {"input": [], "output": []}
    for variable in module.variables:
        if variable.space not in members:
            continue
        if not declaration_of(variable).built_in:
            _qualify(target, variable)
        elif variable.io is not None:
            _place_builtin(target, variable, variable.io.builtin)
            if variable.io.builtin in PER_VERTEX and target.stage != "fragment":
                members[variable.space].append(variable)
    for space, variables in members.items():
        if _needs_block(target, space, variables):
            _declare_block(target, space, variables)


def _vendor(target: Target, word: str) -> str:
    return word.replace("#", "NV" if is_nv(target) else "EXT")


def _layout(target: Target, decorations: dict[str, int], at: Where) -> list[str]:
    items: list[str] = []
    for name, value in decorations.items():
        if name in _LAYOUTS:
            if name != "stream" or value:
                target.require(_LAYOUTS[name], at)
                items.append(name if name == "passthrough" else f"{name} = {value}")
        elif name not in _QUALIFIERS and name not in _PLAIN:
            raise target.error(f"the GLSL back end has no `{name}` qualifier", at)
    return items


def _qualify(target: Target, variable: ir.Variable) -> None:
    struct = ir.innermost(variable.store)
    declaration_of(variable).layout.extend(_layout(target, variable.decorations, variable))
    qualifiers = declaration_of(variable).qualifiers
    for name, (word, feature) in _QUALIFIERS.items():
        if is_decorated(variable, name):
            if feature and target.stage != "mesh":
                target.require(feature, variable)
            qualifiers[:] = [
                each for each in qualifiers if each == "invariant" or feature == "mesh"
            ]
            qualifiers.append(_vendor(target, word))
    if is_patch_input(target, variable):
        declaration_of(variable).unsized = True
    if declaration_of(variable).members and isinstance(struct, ir.Struct):
        prefixes = declaration_of(variable).members
        for index, member in enumerate(struct.members):
            items = _layout(target, member.decorations, variable)
            if items:
                prefixes[index] = f"layout({', '.join(items)}) {prefixes[index]}"
            if is_decorated(variable, "patch"):
                prefixes[index] = prefixes[index].replace("flat ", "")


def _place_builtin(target: Target, variable: ir.Variable, builtin: str) -> None:
    stage, name = target.stage, target.names[variable]
    modes = target.module.entry_points[0].modes
    if stage in RAY_STAGES and is_nv(target) and name.endswith("EXT"):
        target.names[variable] = name.removesuffix("EXT") + "NV"
    elif builtin == "hit_tnv":
        target.names[variable] = "gl_HitTEXT"
    elif builtin == "frag_depth" and "depth" in modes:
        if target.has("conservative_depth"):
            declaration_of(variable).redeclared = True
            declaration_of(variable).layout.append(f"depth_{modes['depth']}")
    elif builtin == "layer" or builtin == "viewport_index":
        if stage == "vertex" or stage == "tess_evaluation":
            target.require("vertex_layer", variable)
        elif stage == "fragment":
            target.require("layer", variable)
    elif builtin == "point_size" and (stage == "geometry" or stage.startswith("tess")):
        target.require(
            "geometry_point_size" if stage == "geometry" else "tess_point_size", variable
        )
    array = _VERTEX_ARRAYS.get(f"{variable.space} {stage}", "") if builtin in PER_VERTEX else ""
    if stage == "mesh" and variable.space == "output" and builtin in _PER_PRIMITIVE:
        array = "gl_MeshPrimitives#"
    if array:
        if not isinstance(variable.store, ir.Array):
            raise target.error(f"in this stage '{builtin}' must be an array", variable)
        declaration_of(variable).member_of = _vendor(target, array)
    if builtin not in PER_VERTEX:
        items = _layout(target, variable.decorations, variable)
        if any(not each.startswith(("xfb_buffer", "xfb_stride", "stream")) for each in items):
            raise target.error(f"GLSL cannot give '{builtin}' the layout {items[-1]}", variable)


def _needs_block(target: Target, space: str, variables: list[ir.Variable]) -> bool:
    for variable in variables:
        decorations, declaration = variable.decorations, declaration_of(variable)
        if "xfb_offset" in decorations or "passthrough" in decorations or decorations.get("stream"):
            return True
        if declaration.member_of and (declaration.redeclared or declaration.invariant):
            return True
    is_separate = target.options["separate_shader_objects"] and not target.es
    if not is_separate or target.version < 150:
        return False
    return bool(variables) or (space == "output" and target.stage == "vertex")


def _declare_block(target: Target, space: str, variables: list[ir.Variable]) -> None:
    pos = target.main().pos
    target.require("io_blocks" if target.es else "varying_locations", pos)
    array = _vendor(target, _VERTEX_ARRAYS.get(f"{space} {target.stage}", ""))
    lines = {"position": "    vec4 gl_Position;"}
    shared: dict[str, None] = {}
    for variable in variables:
        assert variable.io is not None
        type = ir.element_of(variable.store) if array else variable.store
        items = _layout(target, variable.decorations, pos)
        own = [each for each in items if each.startswith("xfb_offset")]
        shared.update(dict.fromkeys([each for each in items if each not in own]))
        words = [f"layout({own[0]})"] if own else []
        words += ["invariant"] if declaration_of(variable).invariant else []
        words += ["vec4" if variable.io.builtin == "position" else "float", target.names[variable]]
        count = f"[{type.count or ''}]" if isinstance(type, ir.Array) else ""
        lines[variable.io.builtin] = f"    {' '.join(words)}{count};"
        declaration_of(variable).redeclared = declaration_of(variable).invariant = False
    layout = f"layout({', '.join(shared)}) " if shared else ""
    name = _vendor(target, "gl_MeshPerVertex#") if target.stage == "mesh" else "gl_PerVertex"
    target.layouts.append(f"{layout}{'in' if space == 'input' else 'out'} {name} {{")
    target.layouts.extend([lines[each] for each in PER_VERTEX if each in lines])
    target.layouts.append(f"}} {array}[];" if array else "};")

"""Refuse, by name, whatever a wide module still holds that WGSL cannot say.

A back end lists it after the transforms that deal with such things. Each of those removes what it
has dealt with: an extended built-in, one of an entry point's `modes`, or a variable's `marks`.
Layouts, scalar types, the shapes of textures and built-in values are for the back end to check.
One that has "ray_queries" in the note `writes` keeps their variables.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.plugin import Context

_SPACES: Final = frozenset("private workgroup uniform storage immediate handle".split())
_PROMISES: Final = frozenset(["restrict", "writeonly", "register", "space"])
"""These ask for nothing. The last two say where DXIL had a resource."""
_MARKS: Final = {
    "descriptors": "arrays of resources",
    "input_attachment_index": "subpass inputs",
    "coherent": "coherent memory",
    "volatile": "volatile memory",
}


def run(module: ir.Module, context: Context) -> None:
    if not module.wide:
        return
    lacks = f"the {context.target.upper()} back end has no"
    for entry in module.entry_points:
        for mode in entry.modes:
            raise module.error(f"{lacks} execution mode `{mode}`", entry.function.pos)
    for variable in module.variables:
        name, pos = variable.name, variable.pos
        if variable.space == "physical_storage":
            raise module.error(f"{lacks} buffer references", pos)
        if variable.space not in _SPACES:
            raise module.error(f"{lacks} {variable.space} memory, which '{name}' is in", pos)
        if _is_opaque(variable.store):
            if "ray_queries" not in context.notes.get("writes", ()):
                raise module.error(f"{lacks} ray queries, which '{name}' is for", pos)
        for mark in variable.marks:
            if mark not in _PROMISES:
                raise module.error(f"{lacks} {_MARKS.get(mark, mark)}, which '{name}' needs", pos)
    for function in module.functions:
        for node in ir.nodes_in(function.body, ir.traits.EXTENDED):
            if isinstance(node, ir.Builtin) and node.overload.traits & ir.traits.EXTENDED:
                raise module.error(f"{lacks} {_described(node)}", node.pos)


def _is_opaque(type: ir.Type) -> bool:
    return _is_opaque(type.element) if isinstance(type, ir.Array) else isinstance(type, ir.Opaque)


def _described(node: ir.Builtin) -> str:
    if not ir.is_image_operation(node):
        return f"`{node.name}`"
    operands = ", ".join(node.overload.parameters)
    return f"`{node.name}({operands})` on a {node.arguments[0].type.name}"

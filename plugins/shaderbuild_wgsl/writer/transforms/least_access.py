"""Give a resource only the access that it is used with, where WebGPU allows no more.

A vertex shader can write no buffer, and only the r32 formats can be both read and written. HLSL and
GLSL sources rarely say which of the two they need. The reflection has the access that is left.

    texture_storage_2d<rgba8unorm, read_write>, only written   ->   texture_storage_2d<..., write>
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import find_nodes, find_statements
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if module.rules.checked or module.library:
        return
    is_vertex = module.entry_points[0].stage == "vertex"
    broad = [each for each in module.variables if _is_too_broad(each, is_vertex)]
    if not broad:
        return
    _StorageTextures(module, "storage textures as parameters", True).run()
    read, written = _uses(module)
    narrowed: dict[ir.Expr, ir.Expr] = {}
    for variable in broad:
        if variable in written and (variable in read or is_vertex):
            continue
        access = "write" if variable in written else "read"
        made = narrowed[variable] = _with_access(variable, access)
        module.variables[module.variables.index(variable)] = made
        for entry in context.reflection["bindings"]:
            if entry["name"] == variable.name:
                entry["access"] = access
                if made.space == "handle":
                    entry["type"]["name"] = made.store.name
    ir.substitute(module, narrowed)


def _is_too_broad(variable: ir.Variable, is_vertex: bool) -> bool:
    store = variable.store
    if isinstance(store, ir.Texture):
        return store.access == "read_write" and (is_vertex or not store.format.startswith("r32"))
    return is_vertex and variable.space == "storage" and variable.access != "read"


def _with_access(variable: ir.Variable, access: str) -> ir.Variable:
    old = variable.store
    if not isinstance(old, ir.Texture):
        return variable.remade(variable.space, old, access)
    type = ir.texture(
        old.kind, old.dimension, old.texel, old.arrayed, old.multisampled, old.format, access
    )
    return variable.remade("handle", type, "read")


def _uses(module: ir.Module) -> tuple[set[ir.Expr], set[ir.Expr]]:
    """The textures that are read, and the resources that are written."""
    read: set[ir.Expr] = set()
    written = {ir.root_of(each.place) for each in find_statements(module, ir.Store)}
    for node in find_nodes(module, ir.Builtin, ir.traits.TEXTURE | ir.traits.ATOMIC):
        if node.overload.traits & ir.traits.EFFECT and node.arguments:
            written.add(ir.root_of(node.arguments[0]))
        if node.name == "imageRead" or node.overload.traits & ir.traits.ATOMIC:
            read.add(ir.root_of(node.arguments[0]))
    return read, written


@final
class _StorageTextures(ir.Specializer):
    def binds(self, node: ir.Expr) -> bool:
        return isinstance(node.type, ir.Texture) and node.type.kind == "storage"

"""Give each resource of a file a name and one of OpenGL's flat slots, the same in every stage.

Uniform buffers, storage buffers and storage textures each count from 0, in the order of group and
binding. So do texture units, of which each pair of a texture and a sampler that the file uses gets
one. A texture that is read with no sampler gets a unit of its own, after all the pairs.

The option `bindings` moves a resource. A texture's pairs then count on from its slot.
"""

from __future__ import annotations

from typing import Any, Final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.resources import (
    NO_SAMPLER,
    Key,
    count_of,
    key_of,
    kind_of,
    moved_to,
    pair_name,
)
from shaderbuild_glsl.rewriting import innermost
from shaderbuild_glsl.target import Target, target_of

_Use = tuple[ir.Expr, ir.Expr | None, bool]
"""A texture, its sampler, and whether they compare."""

_TAKES_PAIRS: Final = ("sampled", "depth", "external")


def run(module: ir.Module, context: Context) -> None:
    target = target_of(module, context)
    if target.vulkan:
        return
    whole = context.whole or module
    wanted: dict[str, dict[object, tuple[Any, int, int]]] = {}

    def want(kind: str, key: object, order: Any, variable: ir.Variable) -> None:
        move = moved_to(target, variable)
        slot = -1 if move is None else move["slot"]
        wanted.setdefault(kind, {})[key] = (order, count_of(variable), slot)

    has_textures = False
    for variable in whole.variables:
        key, kind = key_of(variable), kind_of(variable)
        if kind == "texture":
            has_textures = True
        elif kind and kind != "sampler":
            target.name(key, variable.name)
            order = (variable.binding < 0, *key[:2])
            want(kind, key[:2] if variable.binding >= 0 else key, order, variable)
        if _is_external(variable):
            hidden = (key[0], -1, variable.name + "_params")
            wanted.setdefault("uniform_buffer", {})[hidden] = ((True, *key[:2]), 1, -1)
    for texture, sampler, compares in _file_uses(whole) if has_textures else []:
        if not isinstance(texture, ir.Variable) or not isinstance(sampler, ir.Variable | None):
            continue
        first: Key = key_of(texture)
        second = NO_SAMPLER if sampler is None else key_of(sampler)
        rank = (sampler is None, first, second, compares)
        want("texture", (first, second, compares), (False, *rank), texture)
        if _is_external(texture):
            plane = (first[0], -1, texture.name + "_plane1")
            wanted["texture"][plane, second, compares] = ((True, *rank), 1, -1)
    for kind, entries in wanted.items():
        _assign(target, kind, entries)


def _assign(target: Target, kind: str, entries: dict[object, tuple[Any, int, int]]) -> None:
    slots = target.slots[kind] = {}
    taken = target.taken_slots.setdefault(kind, set())
    for key in sorted(entries, key=lambda key: (entries[key][2] < 0, entries[key][0])):
        _, count, moved = entries[key]
        slots[key] = target.free_slot(kind, max(moved, 0), count)
        if moved >= 0 and slots[key] != moved and kind != "texture":
            words = kind.replace("_", " ")
            raise target.module.error(f"option 'bindings' gives two {words}s the slot {moved}")
        taken.update(range(slots[key], slots[key] + count))
        if kind == "texture":
            pair: Any = key
            target.name(key, pair_name(pair[0], pair[1]))


def _is_external(variable: ir.Variable) -> bool:
    return isinstance(variable.store, ir.Texture) and variable.store.kind == "external"


def _file_uses(module: ir.Module) -> set[_Use]:
    uses: dict[ir.Function, set[_Use]] = {}
    for function in module.functions:
        uses[function] = _uses(function, uses)
    roots = [entry.function for entry in module.entry_points] or module.functions
    return {use for function in roots for use in uses[function]}


def _uses(function: ir.Function, known: dict[ir.Function, set[_Use]]) -> set[_Use]:
    """In terms of the module's variables and the function's own parameters."""
    found: set[_Use] = set()
    interest = ir.traits.TEXTURE | ir.traits.CALL
    lets: dict[ir.Expr, ir.Expr] = {}
    if ir.traits_in(function.body) & ir.traits.HANDLE_SYMBOL:
        for statement in ir.statements_in(function.body):
            if isinstance(statement, ir.Bind) and statement.let.traits & ir.traits.HANDLE:
                lets[statement.let] = _root(statement.value, lets)
    for node in ir.nodes_in(function.body, interest):
        if isinstance(node, ir.Call) and known[node.function]:
            given: dict[ir.Expr | None, ir.Expr] = {
                parameter: _root(node.arguments[index], lets)
                for index, parameter in enumerate(node.function.parameters)
            }
            for texture, sampler, compares in known[node.function]:
                found.add((given.get(texture, texture), given.get(sampler, sampler), compares))
        elif isinstance(node, ir.Builtin) and node.overload.traits & ir.traits.TEXTURE:
            handle, sampler = node.argument("texture"), node.argument("sampler")
            type = None if handle is None else innermost(handle.type)
            if handle is not None and isinstance(type, ir.Texture) and type.kind in _TAKES_PAIRS:
                root = None if sampler is None else _root(sampler, lets)
                found.add((_root(handle, lets), root, "depth_ref" in node.overload.parameters))
    return found


def _root(handle: ir.Expr, lets: dict[ir.Expr, ir.Expr]) -> ir.Expr:
    root = ir.root_of(handle)
    return lets.get(root, root)

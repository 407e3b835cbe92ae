"""How resources are told apart, across the copies that each entry point has of them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from typing import Any, Final, TypeAlias

from shaderbuild import ir
from shaderbuild_glsl.target import Target

Key: TypeAlias = tuple[int, int, str]
"""A group, a binding and a name."""

NO_SAMPLER: Final[Key] = (-1, -1, "")


def key_of(variable: ir.Variable) -> Key:
    return variable.group, variable.binding, variable.name


def kind_of(variable: ir.Variable) -> str:
    """The set of OpenGL's slots that a variable may need one of, "sampler", or ""."""
    if variable.space == "uniform" or variable.space == "immediate":
        return "uniform_buffer"
    if variable.space != "handle":
        return "storage_buffer" if variable.space == "storage" else ""
    type = ir.innermost(variable.store)
    if isinstance(type, ir.Sampler):
        return "sampler"
    return (
        "storage_texture" if isinstance(type, ir.Texture) and type.kind == "storage" else "texture"
    )


def count_of(variable: ir.Variable) -> int:
    """How many slots a variable fills."""
    count, type = 1, variable.store
    if variable.space == "handle" or "descriptors" in variable.marks:
        while isinstance(type, ir.Array):
            count, type = count * max(type.count, 1), type.element
    return count


def pair_name(texture: Key, sampler: Key) -> str:
    return texture[2] if sampler == NO_SAMPLER else f"{texture[2]}_{sampler[2]}"


def moved_to(target: Target, variable: ir.Variable) -> dict[str, Any] | None:
    """The entry of the option `bindings` for a variable."""
    moves: list[dict[str, Any]] = target.options["bindings"]
    for entry in moves:
        if entry.get("name") == variable.name:
            return entry
        if entry.get("group") == variable.group and entry.get("binding") == variable.binding:
            return entry
    return None


def _place_of(entry: dict[str, Any]) -> tuple[int, int]:
    """What the reflection's bindings are sorted by."""
    return entry["group"], entry["binding"]


def entry_of(target: Target, variable: ir.Variable) -> dict[str, Any]:
    """A resource's entry in the reflection. One that the source lacks is added to `hidden`."""
    reflection: dict[str, list[dict[str, Any]]] = target.reflection
    if variable.binding >= 0:
        entries, place = reflection["bindings"], (variable.group, variable.binding)
        start = bisect_left(entries, place, key=_place_of)
        for entry in entries[start : bisect_right(entries, place, key=_place_of)]:
            if entry["name"] == variable.name:
                return entry
    is_immediate = variable.space == "immediate"
    name = "immediates" if is_immediate else variable.name
    for entry in reflection["hidden"]:
        if entry["name"] == name:
            return entry
    entry = {"name": name, "kind": kind_of(variable), "access": "read"}
    for suffix, role in [("_plane1", "plane1"), ("_params", "external_parameters")]:
        if "hidden" in variable.notes and name.endswith(suffix):
            entry.update({"role": role, "of": name.removesuffix(suffix)})
    details = variable.notes.get("details")
    if isinstance(details, dict):
        entry.update(details)
    if entry["kind"] == "uniform_buffer":
        entry["size"] = ir.round_up(variable.store.size, 16)
    reflection["hidden"].append(entry)
    return entry

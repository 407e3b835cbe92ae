"""How resources are told apart, across the copies that each entry point has of them."""

from __future__ import annotations

from typing import Any, Final, TypeAlias

from shaderbuild import ir
from shaderbuild.lowering import Resource, move_for
from shaderbuild_glsl.writer.declaration import declaration_of
from shaderbuild_glsl.writer.target import Target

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
    is_storage = isinstance(type, ir.Texture) and type.kind == "storage"
    return "storage_texture" if is_storage else "texture"


def pair_name(texture: Key, sampler: Key) -> str:
    return texture[2] if sampler == NO_SAMPLER else f"{texture[2]}_{sampler[2]}"


def moved_to(target: Target, variable: ir.Variable) -> dict[str, Any] | None:
    """The entry of the option `bindings` for a variable."""
    return move_for(variable, target.options["bindings"])


def resource_of(target: Target, variable: ir.Variable) -> Resource:
    """Its place in the binding plan. One that the source lacks is added to that."""
    resource = target.plan.find(variable)
    if resource is not None:
        return resource
    details = declaration_of(variable).details.copy()
    kind = details.pop("kind", kind_of(variable))
    if kind == "uniform_buffer":
        details["size"] = ir.round_up(variable.store.size, 16)
    return target.plan.hide(variable, kind, details)

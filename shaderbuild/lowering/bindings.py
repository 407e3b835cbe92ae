"""Where each resource is bound. The reflection's `target`s and `hidden` are written from this."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context

FIRST_HIDDEN: Final = 1000
"""WebGPU's bindings end at 999, so what the source does not declare goes past that."""
_SPACES: Final = ("uniform", "storage", "immediate", "handle")


@final
@dataclass
class Binding:
    """A Vulkan set and binding, or with `register_class` a Direct3D space and register."""

    space: int
    number: int
    register_class: str = ""
    sdl_slot: int = -1

    def to_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {"set": self.space, "binding": self.number}
        if self.register_class:
            found = {"class": self.register_class, "register": self.number, "space": self.space}
        return found if self.sdl_slot < 0 else {**found, "slot": self.sdl_slot}


@final
@dataclass
class Resource:
    """`details` are further keys of its entry in the reflection. Without a `binding`, those may
    have a `target` of another form. A transform may ask for a `space`, or a `number` too."""

    name: str
    kind: str
    access: str
    details: dict[str, Any] = field(default_factory=dict)
    binding: Binding | None = None
    space: int = -1
    number: int = -1


@final
class BindingPlan:
    """A variable that is remade with the same name, group and binding is the same resource."""

    def __init__(self, reflection: dict[str, Any]) -> None:
        self.hidden: Final[list[Resource]] = []
        self.has_register_classes = False
        """Whether a sampler and a texture may have one number, as on Direct3D."""
        self._reflection = reflection
        self._resources: dict[tuple[int, int, str], Resource] = {}
        self._entries: dict[tuple[int, int, str], dict[str, Any]] = {}

    def find(self, variable: ir.Variable) -> Resource | None:
        """One that the source declares, or that `hide` has added."""
        key = (variable.group, variable.binding, variable.name)
        if key not in self._entries and variable.binding >= 0:
            for entry in self._reflection["bindings"]:
                self._entries[entry["group"], entry["binding"], entry["name"]] = entry
        if key not in self._resources and key in self._entries:
            entry = self._entries[key]
            details: dict[str, Any] = {
                name: entry[name] for name in ("count", "of") if name in entry
            }
            self._resources[key] = Resource(variable.name, entry["kind"], entry["access"], details)
        return self._resources.get(key) if variable.space in _SPACES else None

    def hide(self, variable: ir.Variable, kind: str, details: dict[str, Any]) -> Resource:
        """Add a resource that the source does not declare, and that the engine must bind."""
        name = "immediates" if variable.space == "immediate" else variable.name
        if variable.part_of is not None:
            role = "plane1" if variable.space == "handle" else "external_parameters"
            details = {"role": role, "of": variable.part_of.name, **details}
        self.hidden.append(Resource(name, kind, details.get("access", "read"), details))
        self._resources[variable.group, variable.binding, variable.name] = self.hidden[-1]
        return self.hidden[-1]

    def write(self) -> None:
        """Put all that is decided so far in the reflection."""
        for key, resource in self._resources.items():
            if key not in self._entries:
                entry = {"name": resource.name, "kind": resource.kind, "access": resource.access}
                self._entries[key] = entry
                self._reflection["hidden"].append(entry)
            self._entries[key].update(resource.details)
            if resource.binding is not None:
                self._entries[key]["target"] = resource.binding.to_json()


def binding_plan(context: Context) -> BindingPlan:
    return context.state(BindingPlan, context.reflection)


def external_binding(variable: ir.Variable, texture: ir.Variable) -> int:
    """That of an external texture's second plane, or of its parameters."""
    return texture.binding + (2000 if variable.space == "handle" else 3000)


def move_for(variable: ir.Variable, moves: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The first entry of an option `bindings` that has a variable's name, or group and binding."""
    for move in moves:
        if move.get("name") == variable.name:
            return move
        if move.get("group") == variable.group and move.get("binding") == variable.binding:
            return move
    return None

"""Give each resource its register, and note it in the reflection as `target`.

`@group(g) @binding(n)` becomes `register(xn, spaceg)`, unless the option `bindings` moves it. The
class x is b for a uniform buffer, s for a sampler, u for what can be written, and else t.

WebGPU's bindings end at 999, so a hidden resource that no option places has a register past that,
the same in every shader, or else the next free one. An external texture's second plane and its
parameters are in its space, 2000 and 3000 past its binding. The rest are in space 0 from 1000 on.

Two resources at one register are an error. Vulkan has no classes, so with the option `vulkan` the
numbers alone must differ.
"""

from __future__ import annotations

from typing import Any, Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.hidden import list_hidden

_CBUFFERS: Final = {"immediates": 1000, "num_workgroups": 1001, "first_index": 1002}
_OTHERS: Final = 1003
_LONGEST_ARRAY: Final = 4096


def run(module: ir.Module, context: Context) -> None:
    registers = _Registers(module, context)
    moves = context.options["bindings"]
    by_name = {move["name"]: move for move in moves if "name" in move}
    by_binding = {(move["group"], move["binding"]): move for move in moves if "group" in move}
    declared = {
        (entry["name"], entry["group"], entry["binding"]): entry
        for entry in context.reflection["bindings"]
    }
    unplaced: list[tuple[ir.Variable, int]] = []
    for variable in module.variables:
        if variable.notes.get("hidden"):
            _list_external_part(context, variable)
        if variable.binding >= 0:
            variable.notes["entry"] = declared[variable.name, variable.group, variable.binding]
        entry: Any = variable.notes.get("entry")
        if entry is None:
            continue
        wanted = by_name.get(variable.name) or by_binding.get((variable.group, variable.binding))
        wanted = wanted or entry.get("target") or {}
        if "register" in wanted:
            registers.take(variable, wanted["space"], wanted["register"], True)
        elif variable.binding >= 0:
            registers.take(variable, variable.group, variable.binding, False)
        else:
            unplaced.append((variable, wanted.get("space", 0)))
    for variable, space in unplaced:
        first, texture = _CBUFFERS.get(variable.name, _OTHERS), variable.notes.get("hidden")
        if isinstance(texture, ir.Variable):
            space = texture.group
            first = texture.binding + (2000 if variable.space == "handle" else 3000)
        registers.take(variable, space, registers.free(space, first), False)


def _list_external_part(context: Context, variable: ir.Variable) -> None:
    more: dict[str, Any] = {"role": "external_parameters", "of": variable.name.rpartition("_")[0]}
    if variable.space == "handle":
        more |= {"role": "plane1", "kind": "texture"}
    list_hidden(context, variable, more)


@final
class _Registers:
    def __init__(self, module: ir.Module, context: Context) -> None:
        self.module = module
        self.vulkan: bool = context.options["vulkan"]
        self.owners: dict[tuple[str, int, int], tuple[ir.Variable, bool]] = {}

    def free(self, space: int, first: int) -> int:
        taken = {number for _, other, number in self.owners if other == space}
        while first in taken:
            first += 1
        return first

    def take(self, variable: ir.Variable, space: int, number: int, is_moved: bool) -> None:
        letter = self._class_of(variable)
        entry: Any = variable.notes["entry"]
        target = {"class": letter, "register": number, "space": space}
        entry["target"] = variable.notes["target"] = target
        # An array takes a register for each element, and with no length all that follow.
        count, store = 1, variable.store
        while isinstance(store, ir.Array) and variable.space == "handle" and not self.vulkan:
            count, store = count * (store.count or _LONGEST_ARRAY), store.element
        for each in range(number, number + min(count, _LONGEST_ARRAY)):
            self._claim(variable, letter, space, each, is_moved)

    def _claim(
        self, variable: ir.Variable, letter: str, space: int, number: int, is_moved: bool
    ) -> None:
        key = ("" if self.vulkan else letter, space, number)
        owner, was_moved = self.owners.setdefault(key, (variable, is_moved))
        # A library's resources may share a binding, since no entry point uses them together.
        if owner is not variable and (is_moved or was_moved or not self.module.library):
            place = f"register({letter}{number}, space{space})"
            if self.vulkan:
                place = f"binding {number} of set {space}"
            raise self.module.error(
                f"'{owner.name}' and '{variable.name}' would both be at {place}; "
                "move one of them in the target's options",
                max(variable.pos, owner.pos),
            )

    def _class_of(self, variable: ir.Variable) -> str:
        store = variable.store
        if variable.space == "uniform":
            return "b"
        while isinstance(store, ir.Array):
            store = store.element
        if isinstance(store, ir.Sampler):
            return "s"
        if isinstance(store, ir.Texture):
            is_view = store.kind == "storage" and (self.vulkan or store.access != "read")
            return "u" if is_view else "t"
        return "t" if variable.access == "read" else "u"

"""Give each resource its register, and note it in the reflection as `target`.

`@group(g) @binding(n)` becomes `register(xn, spaceg)`, unless the option `bindings` moves it. The
class x is b for a uniform buffer, s for a sampler, u for what can be written, and else t.

WebGPU's bindings end at 999, so a hidden resource that no option places has a register past that,
the same in every shader, or else the next free one. An external texture's second plane and its
parameters are in its space, 2000 and 3000 past its binding. The rest are in space 0 from 1000 on.

Two resources at one register are an error. Vulkan has no classes, so with the option `vulkan` the
numbers alone must differ, but a wide module may give one binding several names of one kind.
"""

from __future__ import annotations

from typing import Any, Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_hlsl.lowering.hidden import HIDDEN_REGISTERS, list_hidden
from shaderbuild_hlsl.lowering.placing import class_of, count_of, move_of

_OTHERS: Final = 1003


def run(module: ir.Module, context: Context) -> None:
    registers = _Registers(module, context)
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
        wanted = move_of(variable, context) or entry.get("target") or {}
        if "register" in wanted:
            registers.take(variable, wanted["space"], wanted["register"], True)
        elif variable.binding >= 0:
            registers.take(variable, variable.group, variable.binding, False)
        else:
            unplaced.append((variable, wanted.get("space", 0)))
    for variable, space in unplaced:
        first, texture = HIDDEN_REGISTERS.get(variable.name, _OTHERS), variable.notes.get("hidden")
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
class _Claim:
    """The registers from `first` up to `end`. On Vulkan, `letter` is empty."""

    def __init__(
        self, variable: ir.Variable, letter: str, first: int, count: int, is_moved: bool
    ) -> None:
        self.variable = variable
        self.letter = letter
        self.first = first
        self.end = first + count
        self.is_moved = is_moved


@final
class _Registers:
    def __init__(self, module: ir.Module, context: Context) -> None:
        self.module = module
        self.context = context
        self.vulkan: bool = context.options["vulkan"]
        self.claims: dict[int, list[_Claim]] = {}
        """By space."""
        self._singles: dict[tuple[int, int], list[_Claim]] = {}
        self._arrays: dict[int, list[_Claim]] = {}

    def free(self, space: int, first: int) -> int:
        """An array with no end cannot be passed, so it counts as its first register."""
        for claim in sorted(self.claims.get(space, []), key=lambda each: each.first):
            end = claim.end if claim.end < 1 << 31 else claim.first + 1
            first = end if claim.first <= first < end else first
        return first

    def take(self, variable: ir.Variable, space: int, number: int, is_moved: bool) -> None:
        letter = class_of(variable, self.context)
        entry: Any = variable.notes["entry"]
        target = {"class": letter, "register": number, "space": space}
        entry["target"] = variable.notes["target"] = target
        count = 1 if self.vulkan else count_of(variable)
        claim = _Claim(variable, "" if self.vulkan else letter, number, count, is_moved)
        claims = self.claims.setdefault(space, [])
        arrays = self._arrays.setdefault(space, [])
        alike = self._singles.setdefault((space, number), []) if count == 1 else arrays
        for other in alike + arrays if count == 1 else claims:
            if other.first < claim.end and number < other.end and other.letter == claim.letter:
                if is_moved or other.is_moved or not self._may_share(variable, other.variable):
                    raise self._clash(other, claim, space)
        claims.append(claim)
        alike.append(claim)

    def _may_share(self, one: ir.Variable, other: ir.Variable) -> bool:
        """A library's resources may, since no entry point uses them together."""
        entries: list[Any] = [one.notes["entry"], other.notes["entry"]]
        is_alias = self.vulkan and self.module.wide and entries[0]["kind"] == entries[1]["kind"]
        return self.module.library or is_alias

    def _clash(self, earlier: _Claim, later: _Claim, space: int) -> Exception:
        number = max(earlier.first, later.first)
        place = f"register({later.letter}{number}, space{space})"
        if self.vulkan:
            place = f"binding {number} of set {space}"
        return self.module.error(
            f"'{earlier.variable.name}' and '{later.variable.name}' would both be at {place}; "
            "move one of them in the target's options",
            max(earlier.variable.pos, later.variable.pos),
        )

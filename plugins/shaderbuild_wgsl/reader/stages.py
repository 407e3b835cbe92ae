"""Check what each entry point reaches: every stage has its own operations and address spaces."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild_wgsl.reader import syntax
from shaderbuild_wgsl.reader.reporting import Reporter

_SPACE_STAGES: Final = {"workgroup": "compute", "pixel_local": "fragment"}
_ONE_OF_A_KIND: Final = ["immediate", "pixel_local"]
_MOST_CALLERS: Final = 8


def check_stages(unit: syntax.Unit, reporter: Reporter) -> None:
    for function in unit.functions:
        if function.stage:
            _Shader(function, reporter).check()


@final
class _Shader:
    def __init__(self, entry: syntax.Function, reporter: Reporter) -> None:
        self.entry = entry
        self.reporter = reporter
        self.callers: dict[syntax.Function, tuple[syntax.Function, int]] = {entry: (entry, -1)}
        self.variables: set[syntax.Value] = set()
        self.slots: dict[str, ir.Variable] = {}

    def check(self) -> None:
        stage = self.entry.stage
        pending = [self.entry]
        while pending:
            function = pending.pop()
            if function.discard is not None and stage != "fragment":
                self.refuse("'discard'", function, function.discard.pos)
            for call in function.restricted:
                if call.overload is not None and stage not in call.overload.stages:
                    self.refuse(call.overload.name, function, call.pos)
                    break
            for declaration, use in function.uses.items():
                variable = declaration.meaning
                if declaration not in self.variables and isinstance(variable, ir.Variable):
                    self.variables.add(declaration)
                    self.variable(variable, function, use.pos)
            for call in function.calls:
                if call.function is not None and call.function not in self.callers:
                    self.callers[call.function] = (function, call.pos)
                    pending.append(call.function)

    def variable(self, variable: ir.Variable, user: syntax.Function, pos: int) -> None:
        stage, space, store = self.entry.stage, variable.space, variable.store
        if _SPACE_STAGES.get(space, stage) != stage:
            self.refuse(f"the var<{space}> '{variable.name}'", user, pos)
        elif stage == "vertex" and space == "storage" and variable.access != "read":
            self.refuse(f"the writable buffer '{variable.name}'", user, pos)
        elif stage == "vertex" and isinstance(store, ir.Texture) and store.access != "read":
            self.refuse(f"the writable texture '{variable.name}'", user, pos)
        if variable.group >= 0:
            slot = f"resources at @group({variable.group}) @binding({variable.binding})"
        elif space in _ONE_OF_A_KIND:
            slot = f"of var<{space}>"
        else:
            return
        first = self.slots.setdefault(slot, variable)
        if first is not variable:
            names = f"'{first.name}' and '{variable.name}'"
            message = f"the entry point '{self.entry.word.text}' uses two {slot}: {names}"
            self.reporter.report("error", message, variable.pos, [("the other is here", first.pos)])

    def refuse(self, what: str, function: syntax.Function, pos: int) -> None:
        notes: list[tuple[str, int]] = []
        while function is not self.entry and len(notes) < _MOST_CALLERS:
            caller, at = self.callers[function]
            notes.append((f"'{caller.word.text}' calls '{function.word.text}' here", at))
            function = caller
        shader = f"the {self.entry.stage} shader '{self.entry.word.text}'"
        self.reporter.report("error", f"{what} cannot be used in {shader}", pos, notes)

"""Turn sets of inputs for one entry point into scenarios that are ready to run."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from shaderbuild import ir
from shaderbuild.errors import ShaderError
from shaderbuild.pipeline.interpreter import tuned_interpreter
from shaderbuild.pipeline.overrides import bind_overrides
from shaderbuild.pipeline.shader import Shader
from shaderbuild.tables import Table
from shaderbuild.testing.auto.drafts import Draft, Drafter
from shaderbuild.testing.auto.influence import UNKNOWN, trace_influence
from shaderbuild.testing.auto.inputs import Inputs
from shaderbuild.testing.auto.readings import Readings
from shaderbuild.testing.auto.subjects import Subject
from shaderbuild.testing.instrumenting.rounding import rounds_to_halves
from shaderbuild.testing.programs import Workshop
from shaderbuild.testing.reading.folders import Folder
from shaderbuild.testing.reading.tests import prepare_test
from shaderbuild.testing.scenario import Scenario, Step
from shaderbuild.testing.specs import Preparation


@dataclass(frozen=True)
class Case:
    inputs: Inputs
    draft: Draft
    scenario: Scenario

    @cached_property
    def readings(self) -> Readings:
        return Readings(self.draft, self.scenario)


class Cases:
    """Sources' paths start at `home`, and the stage that it supplies is written to `partner`.

    It raises UsageError for an entry point that no test can run, or ShaderError. `copy` is one of
    the source, with its module, of which `influence` speaks. HLSL that has only DXIL has none.
    """

    def __init__(
        self, subject: Subject, workshop: Workshop, home: Path, partner: Path, seed: int
    ) -> None:
        assert subject.shader
        self.subject, self._workshop, self._home, self._partner = subject, workshop, home, partner
        self.drafter = Drafter(subject, workshop, seed)
        partner.write_text(self.drafter.partner, encoding="utf-8")
        self.copy: tuple[Shader, ir.Module] | None = None
        self.influence, self.guarded = UNKNOWN, False
        self.halves = "f16" in self.drafter.reflection["features"]
        with suppress(ShaderError):
            self.copy = subject.shader._copy(subject.entry_point)
        if self.copy:
            module = self.copy[1]
            overrides = bind_overrides(module, self.drafter.overrides)
            with tuned_interpreter():
                self.influence = trace_influence(module, overrides)
                self.halves, self.guarded = rounds_to_halves(module), module.guarded

    def make(self, inputs: Inputs) -> Case:
        draft = self.drafter.draft(inputs, self.influence)
        return Case(inputs, draft, self._prepare(draft))

    def with_rules(self, case: Case, rules: object) -> Case:
        """The case with a test file's `compare`."""
        draft = replace(case.draft, keys=case.draft.keys | {"compare": rules})
        return Case(case.inputs, draft, self._prepare(draft))

    def _prepare(self, draft: Draft) -> Scenario:
        keys = Table(draft.with_partner_at(self._partner.as_posix()))
        preparation = Preparation(self._workshop, needs_outputs=False)
        folder = Folder(self._home, self._home, preparation.files)
        scenario = prepare_test(keys, folder, preparation)
        return replace(scenario, steps=[self._with_partner(each) for each in scenario.steps])

    def _with_partner(self, step: Step) -> Step:
        """No build ships the other stage of a draw."""
        others = step.stages.keys() & {"vertex", "fragment"} - {self.subject.stage}
        supplied = {name: replace(step.stages[name], supplied=True) for name in others}
        return replace(step, stages={**step.stages, **supplied})

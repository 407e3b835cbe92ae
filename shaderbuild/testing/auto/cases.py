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
from shaderbuild.testing.auto.generating import GeneratedTest, Generator
from shaderbuild.testing.auto.influence import UNKNOWN, trace_influence
from shaderbuild.testing.auto.inputs import Inputs
from shaderbuild.testing.auto.readings import Readings
from shaderbuild.testing.auto.subjects import Subject
from shaderbuild.testing.instrumenting.rounding import rounds_to_halves
from shaderbuild.testing.programs import ProgramBuilder
from shaderbuild.testing.reading.folders import Folder
from shaderbuild.testing.reading.tests import prepare_test
from shaderbuild.testing.scenario import Scenario, Step
from shaderbuild.testing.specs import Preparation


@dataclass(frozen=True)
class Case:
    inputs: Inputs
    generated: GeneratedTest
    scenario: Scenario

    @cached_property
    def readings(self) -> Readings:
        return Readings(self.generated, self.scenario)


class Cases:
    """Sources' paths start at `home`, and the stage that it supplies is written to `stub`.

    It raises UsageError for an entry point that no test can run, or ShaderError. `copy` is one of
    the source, with its module, of which `influence` speaks. HLSL that has only DXIL has none.
    """

    def __init__(
        self, subject: Subject, programs: ProgramBuilder, home: Path, stub: Path, seed: int
    ) -> None:
        assert subject.shader
        self.subject, self._programs, self._home, self._stub = subject, programs, home, stub
        self.generator = Generator(subject, programs, seed)
        stub.write_text(self.generator.stub, encoding="utf-8")
        self.copy: tuple[Shader, ir.Module] | None = None
        self.influence, self.guarded = UNKNOWN, False
        self.halves = "f16" in self.generator.reflection["features"]
        with suppress(ShaderError):
            self.copy = subject.shader._copy(subject.entry_point)
        if self.copy:
            module = self.copy[1]
            overrides = bind_overrides(module, self.generator.overrides)
            with tuned_interpreter():
                self.influence = trace_influence(module, overrides)
                self.halves, self.guarded = rounds_to_halves(module), module.guarded

    def make(self, inputs: Inputs) -> Case:
        generated = self.generator.generate(inputs, self.influence)
        return Case(inputs, generated, self._prepare(generated))

    def with_rules(self, case: Case, rules: object) -> Case:
        """The case with a test file's `compare`."""
        generated = replace(case.generated, keys=case.generated.keys | {"compare": rules})
        return Case(case.inputs, generated, self._prepare(generated))

    def _prepare(self, generated: GeneratedTest) -> Scenario:
        keys = Table(generated.with_stub_at(self._stub.as_posix()))
        preparation = Preparation(self._programs, needs_outputs=False)
        folder = Folder(self._home, self._home, preparation.files)
        scenario = prepare_test(keys, folder, preparation)
        return replace(scenario, steps=[self._with_stub(each) for each in scenario.steps])

    def _with_stub(self, step: Step) -> Step:
        """No build ships the other stage of a draw."""
        others = step.stages.keys() & {"vertex", "fragment"} - {self.subject.stage}
        supplied = {name: replace(step.stages[name], supplied=True) for name in others}
        return replace(step, stages={**step.stages, **supplied})

"""Run a scenario on its references and its targets."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from shaderbuild.errors import ShaderError, ToolError, UsageError
from shaderbuild.pipeline.route import Route
from shaderbuild.plugin import Pass, RunJob, Runner
from shaderbuild.testing.programs import Way, Workshop
from shaderbuild.testing.results import Run
from shaderbuild.testing.runners import Runners
from shaderbuild.testing.scenario import Scenario


class Executor:
    """With `every_target`, hand-written code runs even if no target has its language.

    `timeout` and `skip_refusals` are as in `Settings`. The references run in `threads`.
    """

    def __init__(
        self,
        workshop: Workshop,
        runners: Runners,
        threads: ThreadPoolExecutor,
        *,
        every_target: bool,
        timeout: float,
        skip_refusals: bool,
    ) -> None:
        self._workshop, self._runners, self._threads = workshop, runners, threads
        self._every_target, self._timeout = every_target, timeout
        self._skip_refusals = skip_refusals

    def execute(self, scenario: Scenario, *, without: Collection[str] = ()) -> list[Run]:
        """Run a scenario on each reference and each target, and compare nothing."""
        host, stages = self._workshop.host, scenario.stages
        languages = {host.front_end_for(stage.source.path).name for stage in stages}
        waiting = [
            self._threads.submit(self._run_reference, runner, scenario)
            for runner in self._runners.references
            if languages == {runner.format} and runner.name not in without
        ]
        formats = {self._workshop.own_format(stage) for stage in stages}
        own = [
            self._run_own(runner, scenario)
            for runner in host.runners.values()
            if runner.format in formats and not runner.reference
        ]
        runs = self.run_targets(scenario, handwritten=True)
        return [*(each.result() for each in waiting), *own, *runs]

    def run_targets(self, scenario: Scenario, handwritten: bool) -> list[Run]:
        """Targets whose programs are the same share a run."""
        planned: list[tuple[Run, list[Pass]]] = []
        ways = self._workshop.ways(scenario.options)
        for language in self.without_target(scenario) if self._every_target else ():
            ways = [*ways, *self._workshop.plain_ways(language, scenario.options)]
        for way in ways:
            run, passes = self._plan_run(scenario, way, handwritten)
            for index, (other, other_passes) in enumerate(planned):
                if (other.label, other.message, other_passes) == (run.label, run.message, passes):
                    planned[index] = replace(other, targets=[*other.targets, *run.targets]), passes
                    break
            else:
                planned.append((run, passes))
        return [self._run(run, scenario, passes) if passes else run for run, passes in planned]

    def without_target(self, scenario: Scenario) -> list[str]:
        """The languages of the hand-written code that no tested target would run."""
        written = {language for stage in scenario.stages for language in stage.handwritten}
        ways = self._workshop.ways(scenario.options) if written else ()
        return sorted(written - {way.route.back_end.name for way in ways})

    def _run_reference(self, runner: Runner, scenario: Scenario) -> Run:
        passes = [step.reference for step in scenario.steps]
        code = {
            stage.source.path: program.code
            for step in scenario.steps
            for name, stage in step.stages.items()
            if isinstance((program := getattr(step.reference, name)).code, str)
        }
        label = runner.label.format(language=runner.format.upper())
        run = Run(runner=runner.name, label=label, reference=True, status="done", code=code)
        return self._run(run, scenario, passes)

    def _run_own(self, runner: Runner, scenario: Scenario) -> Run:
        """The reference of a source that an outside compiler reads is that compiler's binary.

        A source that is such a binary is its own.
        """
        label = runner.label.format(language="the compiler's own output")
        run = Run(runner=runner.name, label=label, reference=True, status="done")
        if problem := self._runners.problem_with(runner):
            return replace(run, status="unsupported", message=problem)
        route = self._workshop.ways(scenario.options)[0].route
        return self._run(run, scenario, self._own_passes(scenario, runner, route, kept=False))

    def _own_passes(
        self, scenario: Scenario, runner: Runner, route: Route, kept: bool
    ) -> list[Pass]:
        passes = []
        for step in scenario.steps:
            changes: dict[str, Any] = {
                name: self._workshop.own_program(stage, runner, route, kept)
                for name, stage in step.stages.items()
            }
            passes.append(replace(step.reference, **changes))
        return passes

    def _plan_run(self, scenario: Scenario, way: Way, handwritten: bool) -> tuple[Run, list[Pass]]:
        language, code, passes = way.route.back_end.name, {}, []
        handwritten = handwritten and any(language in each.handwritten for each in scenario.stages)
        origin = "hand-written " if handwritten else "generated " * way.runner.reference
        label = way.runner.label.format(language=origin + language.upper())
        run = Run(
            runner=way.runner.name,
            label=label,
            targets=[way.target] if way.target else [],
            status="done",
        )
        if problem := self._runners.problem_with(way.runner):
            return replace(run, status="unsupported", message=problem), []
        programs: dict[int, Any] = {}
        translating = is_kept = False
        try:
            for step in scenario.steps:
                for stage in step.stages.values():
                    if id(stage) in programs:
                        continue
                    written = stage.handwritten.get(language) if handwritten else None
                    translating = True
                    translation = self._workshop.translate(stage, way)
                    translating = False
                    if other := self._workshop.other_way(way, translation):
                        return self._plan_run(scenario, other, handwritten)
                    title = written.path if written else f"{stage.source.path}: {stage.entry_point}"
                    code[title] = written.code if written else translation.code
                    is_kept |= translation._is_kept and not written
                    if not is_kept:
                        programs[id(stage)] = self._workshop.program(translation, way, written)
                changes: dict[str, Any] = {
                    name: programs.get(id(stage)) for name, stage in step.stages.items()
                }
                passes.append(replace(step.reference, **changes))
            if is_kept and handwritten:
                raise UsageError("an untranslated source cannot run beside hand-written code")
            if is_kept:
                # Only DXIL has the registers that its compiler chose, so another binary stands in.
                passes = self._own_passes(scenario, way.runner, way.route, kept=True)
        except ShaderError as error:
            if translating and self._skip_refusals:
                return replace(run, status="unsupported", message=error.diagnostics[0].message), []
            return replace(run, status="refused", message=str(error), code=code), []
        except ToolError as error:
            # A target that ships text builds without the compiler, so the others go on without it.
            others = (each for each in self._workshop.ways({}) if each.compiler is not way.compiler)
            if handwritten or way.route.format != language or not any(others):
                raise
            return replace(run, status="unsupported", message=str(error)), []
        return replace(run, code=code, untranslated=is_kept), passes

    def _run(self, run: Run, scenario: Scenario, passes: Sequence[Pass]) -> Run:
        job = RunJob(resources=scenario.resources, passes=passes, outputs=list(scenario.outputs))
        result = self._runners.run(run.runner, job, scenario.timeout or self._timeout)
        return replace(
            run,
            status=result.status,
            message=result.message,
            outputs=result.outputs,
            caveats=result.caveats,
        )

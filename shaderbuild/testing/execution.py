"""Run a scenario on its references and its targets."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from shaderbuild.plugin import Pass, RunJob, Runner, RunResult
from shaderbuild.testing.planning import Plan, Planner
from shaderbuild.testing.programs import ProgramBuilder
from shaderbuild.testing.results import Mismatch, Run
from shaderbuild.testing.runners import Runners
from shaderbuild.testing.scenario import Scenario

_AGAIN = "the same DXIL with other bits for `undef`"


class Executor:
    """With `every_target`, hand-written code runs even if no target has its language.

    `timeout` and `skip_refusals` are as in `Settings`. The references run in `threads`.
    """

    def __init__(
        self,
        programs: ProgramBuilder,
        runners: Runners,
        threads: ThreadPoolExecutor,
        *,
        every_target: bool,
        timeout: float,
        skip_refusals: bool,
    ) -> None:
        self._programs, self._runners, self._threads = programs, runners, threads
        self._every_target, self._timeout = every_target, timeout
        self._planner = Planner(programs, runners, skip_refusals)

    def execute(
        self, scenario: Scenario, without: Collection[str], stand_ins: bool, find_undefined: bool
    ) -> list[Run]:
        """Run a scenario on each reference and each target, and compare nothing."""
        host, stages = self._programs.host, scenario.stages
        languages = {host.front_end_for(stage.source.path).name for stage in stages}
        waiting = [
            self._threads.submit(self._run_reference, runner, scenario)
            for runner in self._runners.references
            if languages == {runner.format} and runner.name not in without
        ]
        own = self._planner.own_plans(scenario)
        plans = [*own, *self._target_plans(scenario, True, stand_ins)]
        runs = self._run_all(scenario, plans, stand_ins, find_undefined)
        return [*(each.result() for each in waiting), *runs]

    def run_targets(self, scenario: Scenario, handwritten: bool) -> list[Run]:
        return self._run_all(scenario, self._target_plans(scenario, handwritten, True), True, True)

    def without_target(self, scenario: Scenario) -> list[str]:
        """The languages of the hand-written code that no tested target would run."""
        written = {language for stage in scenario.stages for language in stage.handwritten}
        ways = self._programs.ways(scenario.options) if written else ()
        return sorted(written - {way.route.back_end.name for way in ways})

    def _target_plans(self, scenario: Scenario, handwritten: bool, stand_ins: bool) -> list[Plan]:
        """Targets whose programs are the same share a run."""
        ways = self._programs.ways(scenario.options)
        for language in self.without_target(scenario) if self._every_target else ():
            ways = [*ways, *self._programs.plain_paths(language, scenario.options)]
        plans: list[Plan] = []
        for way in (each for each in ways if stand_ins or not each.stand_in):
            plan = self._planner.target_plan(scenario, way, handwritten)
            same = next((each for each in plans if _identity(each) == _identity(plan)), None)
            if same is None:
                plans.append(plan)
            else:
                loaded = list(dict.fromkeys([*same.run.loaded, *plan.run.loaded]))
                targets = [*same.run.targets, *plan.run.targets]
                same.run = replace(same.run, targets=targets, loaded=loaded)
        return plans

    def _run_all(
        self, scenario: Scenario, plans: Sequence[Plan], stand_ins: bool, find_undefined: bool
    ) -> list[Run]:
        """A reference and a target may have the same programs, which then run once."""
        finished: list[tuple[Plan, Run]] = []
        for plan in plans:
            if plan.run.stand_in and not stand_ins and finished[0][1].status == "done":
                continue
            run, key = plan.run, (plan.run.runner, plan.passes)
            earlier = next((r for p, r in finished if (p.run.runner, p.passes) == key), None)
            if plan.passes and earlier:
                run = replace(_ended(run, earlier), undefined_values=earlier.undefined_values)
            elif plan.passes:
                run = _ended(run, self._run(run.runner, scenario, plan.passes))
                if find_undefined and plan.again and run.status == "done":
                    run = replace(run, undefined_values=self._undefined(scenario, plan, run))
            finished.append((plan, run))
        return _with_a_reference([run for _, run in finished])

    def _undefined(self, scenario: Scenario, plan: Plan, run: Run) -> list[Mismatch]:
        def mismatches(passes: Sequence[Pass]) -> list[Mismatch]:
            other = self._run(run.runner, scenario, passes).outputs
            found = (
                scenario.outputs[name].against_run(other[name], run.outputs[name], _AGAIN)
                for name in other
            )
            return [each for each in found if each]

        assert plan.again
        found = mismatches(plan.again())
        # A race makes a result change too, but then it does so with the same bits.
        return found if found and not mismatches(plan.passes) else []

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
        return _ended(run, self._run(runner.name, scenario, passes))

    def _run(self, runner: str, scenario: Scenario, passes: Sequence[Pass]) -> RunResult:
        job = RunJob(resources=scenario.resources, passes=passes, outputs=list(scenario.outputs))
        return self._runners.run(runner, job, scenario.timeout or self._timeout)


def _identity(plan: Plan) -> object:
    run = plan.run
    return run.label, run.stand_in, run.message, run.unshipped, plan.passes


def _ended(run: Run, result: RunResult | Run) -> Run:
    return replace(
        run,
        status=result.status,
        message=result.message,
        outputs=result.outputs,
        caveats=result.caveats,
        loaded=run.loaded if result.status in ("done", "crashed") else (),
    )


def _with_a_reference(runs: list[Run]) -> list[Run]:
    """Where an HLSL source's DXIL could not run, its SPIR-V, which comes next, is the reference."""
    if len(runs) > 1 and runs[0].reference and runs[0].status != "done":
        if runs[1].stand_in and not runs[1].targets:
            runs[1] = replace(runs[1], reference=True, stand_in=False)
    return runs

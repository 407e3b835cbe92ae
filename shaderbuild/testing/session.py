"""Open a device's runners once, and run tests on them."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from shaderbuild import __version__
from shaderbuild.builder.config import Config, Target
from shaderbuild.errors import ShaderError, ToolError, UsageError, suggest
from shaderbuild.pipeline.host import Host
from shaderbuild.pipeline.route import Route
from shaderbuild.plugin import Buffer, Device, Pass, RunJob, Runner, RunnerRequest, Texture
from shaderbuild.testing.devices import choose_device, list_devices
from shaderbuild.testing.processes import CompilerProcess, RunnerProcess
from shaderbuild.testing.programs import Way, Workshop
from shaderbuild.testing.results import Outcome, Report, Run
from shaderbuild.testing.scenario import Output, Scenario
from shaderbuild.testing.verdict import Verdict, agree, excuse, judge, with_stated_mismatches

DEFAULT_TIMEOUT = 60.0
_COMPILER_TIMEOUT = 120.0


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`device` is a number from the list of devices, or a part of one's description.

    `references` names those to use, or with None stands for all that are installed. With `update`,
    golden files are written. `timeout` is in seconds, for one run of a test that sets none.
    With `skip_refusals`, a shader that a target cannot express is skipped there, and does not fail.
    """

    device: str = ""
    require_hardware: bool = False
    validate: bool = False
    references: Sequence[str] | None = None
    update: bool = False
    timeout: float = DEFAULT_TIMEOUT
    skip_refusals: bool = False


@dataclass(frozen=True)
class Preparation:
    """What a test is prepared with. It notes in `files` the digest of each file it asks for."""

    workshop: Workshop
    update: bool = False
    files: dict[Path, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Spec:
    """A test that was found. `prepare` raises UsageError for a mistake in it, or ShaderError.

    `text` changes whenever what its file says of it does.
    """

    file: str
    name: str
    prepare: Callable[[Preparation], Scenario]
    text: str = ""


class Session:
    """Use it in a `with`. It raises ToolError when there is no usable device.

    It tests `targets`, or else the config's, or else the HLSL that default options give. `warnings`
    say what was left out.
    """

    def __init__(
        self,
        config: Config | None = None,
        settings: Settings | None = None,
        targets: Sequence[Target] = (),
    ) -> None:
        self._config, self._settings = config, settings or Settings()
        self._every_target = not targets
        self._plugins = config.plugins if config else ()
        self._tools = config.tools if config else {}
        self._host = Host(self._plugins)
        self._processes: dict[str, RunnerProcess] = {}
        self._problems: dict[str, str] = {}
        self._references: list[Runner] = []
        self.warnings: list[str] = []
        with ExitStack() as stack:
            self._threads = stack.enter_context(ThreadPoolExecutor())
            timeout = config.timeout if config else _COMPILER_TIMEOUT
            compilers = CompilerProcess(self._plugins, self._tools, timeout)
            stack.callback(compilers.close)
            stack.callback(self._close_runners)
            chosen = list(targets or (config.targets.values() if config else ()))
            chosen = chosen or [Target("", "hlsl", {})]
            self.workshop = Workshop(self._host, chosen, compilers, config)
            self.warnings += [f"no runner can run the target '{n}'" for n in self.workshop.untested]
            self._open_runners()
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._stack.close()

    def run(self, spec: Spec) -> Outcome:
        started = time.perf_counter()
        preparation = Preparation(self.workshop, self._settings.update)
        self.workshop.imported.clear()
        try:
            verdict = self._decide(spec.prepare(preparation))
        except ShaderError as error:
            verdict = Verdict("failed", (), str(error))
        except UsageError as error:
            verdict = Verdict("invalid", (), str(error))
        return Outcome(
            file=spec.file,
            name=spec.name,
            status=verdict.status,
            message=verdict.message,
            runs=verdict.runs,
            notes=verdict.notes,
            now_passes=verdict.now_passes,
            seconds=time.perf_counter() - started,
            files=preparation.files | self.workshop.imported,
        )

    def execute(self, scenario: Scenario) -> list[Run]:
        """Run a scenario on each reference and each target, and compare nothing."""
        host, steps = self._host, scenario.steps
        stages = [stage for step in steps for stage in step.stages.values()]
        languages = {host.front_end_for(stage.source.path).name for stage in stages}
        waiting = [
            self._threads.submit(self._run_reference, runner, scenario)
            for runner in self._references
            if languages == {runner.format}
        ]
        formats = {host.front_end_for(stage.source.path).hands_to for stage in stages}
        own = [
            self._run_own(runner, scenario)
            for runner in host.runners.values()
            if runner.format in formats and not runner.reference
        ]
        runs = self._run_targets(scenario, handwritten=True)
        return [*(each.result() for each in waiting), *own, *runs]

    @property
    def other_devices(self) -> dict[str, Device]:
        """By runner, a device that has another name than the session's."""
        devices = {name: process.device for name, process in self._processes.items()}
        return {name: each for name, each in devices.items() if each.name != self.device.name}

    def report(self, outcomes: Sequence[Outcome]) -> Report:
        versions = {"shaderbuild": __version__}
        tools = {way.compiler.tool or "" for way in self.workshop.ways({}) if way.compiler}
        for name in sorted(tools.union(self._processes).intersection(self._host.tools)):
            if name in tools or self._host.runners[name].reference:
                status = self._host.tools[name].inspect(self._tools.get(name))
                digest = status.fingerprint and f"the build {status.fingerprint[:16]}"
                versions[name] = status.version or digest or status.detail
        runners = {name: str(process.device) for name, process in self._processes.items()}
        return Report(device=self.device, runners=runners, versions=versions, outcomes=outcomes)

    def _open_runners(self) -> None:
        settings = self._settings
        references = {name: each for name, each in self._host.runners.items() if each.reference}
        for name in settings.references or ():
            if name not in references:
                raise UsageError(f"unknown reference '{name}'{suggest(name, references)}")
        if settings.references is None:
            wanted = [
                each for each in references.values() if not each.available or each.available()
            ]
        else:
            wanted = [references[name] for name in dict.fromkeys(settings.references)]

        used = list({way.runner.name: way.runner for way in self.workshop.ways({})}.values())
        # A runner that lists its devices knows them best, and the others follow its choice.
        listing = [each for each in self._host.runners.values() if each.devices]
        first = (*(each for each in listing if each in used), *wanted, *listing, *used)[0]
        device = (
            choose_device(list_devices(self._host), settings.device) if settings.device else None
        )
        self.device = self._start(first, device).device
        self._check_hardware(self.device)
        others = list({each.name: each for each in (*used, *wanted) if each is not first}.values())
        for runner in others:
            self._start(runner, self.device)
        for runner in others:
            problem = self._problem_with(runner)
            optional = runner in used or (runner.available and not settings.references)
            if problem and (not optional or all(each.name in self._problems for each in used)):
                raise ToolError(problem)
            if problem:
                self.warnings.append(f"the runner '{runner.name}' is left out: {problem}")
        self._references = [runner for runner in wanted if runner.name in self._processes]

    def _start(self, runner: Runner, device: Device | None) -> RunnerProcess:
        request = RunnerRequest(device=device, validate=self._settings.validate)
        self._processes[runner.name] = RunnerProcess(runner.name, self._plugins, request)
        return self._processes[runner.name]

    def _problem_with(self, runner: Runner) -> str:
        """Wait for a runner to open. Gives the reason if it cannot, or else nothing."""
        if runner.name not in self._problems:
            process = self._processes.get(runner.name) or self._start(runner, self.device)
            try:
                self._check_hardware(process.device)
            except ToolError as error:
                self._processes.pop(runner.name).close()
                self._problems[runner.name] = str(error)
        return self._problems.get(runner.name, "")

    def _check_hardware(self, device: Device) -> None:
        if self._settings.require_hardware and device.kind == "software":
            raise ToolError(f"hardware is required, but the device is {device}")

    def _close_runners(self) -> None:
        for process in self._processes.values():
            process.close()

    def _decide(self, scenario: Scenario) -> Verdict:
        runs, outputs, notes = self.execute(scenario), dict(scenario.outputs), []
        if self._settings.update:
            notes += _update_goldens(scenario, runs, outputs)
        references = [with_stated_mismatches(outputs, run) for run in runs if run.reference]
        handwritten = any(stage.handwritten for s in scenario.steps for stage in s.stages.values())
        if handwritten and not any(run.result == "agrees" for run in references):
            # Only the generated code can then tell a fault of the reference from one of the source.
            if any(run.result == "differs" for run in references):
                runs += self._run_targets(scenario, handwritten=False)
        verdict = judge(outputs, runs)
        if verdict.status == "passed" and _wrote_nothing(scenario, runs):
            notes.append("the shader changed none of its outputs, so this test shows little")
        for language in () if self._every_target else self._without_target(scenario):
            notes.append(
                f"the hand-written {language.upper()} did not run: no chosen target has it"
            )
        verdict = replace(verdict, notes=[*notes, *verdict.notes])
        return excuse(verdict, scenario.known, self.device)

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
        """The reference of a source that an outside compiler reads is that compiler's binary."""
        label = runner.label.format(language="the compiler's own output")
        run = Run(runner=runner.name, label=label, reference=True, status="done")
        problem = self._problem_with(runner)
        if any(stage.overrides for step in scenario.steps for stage in step.stages.values()):
            problem = "overrides cannot be applied to the compiler's own binary"
        if problem:
            return replace(run, status="unsupported", message=problem)
        route = self.workshop.ways(scenario.options)[0].route
        return self._run(run, scenario, self._own_passes(scenario, runner, route, kept=False))

    def _own_passes(
        self, scenario: Scenario, runner: Runner, route: Route, kept: bool
    ) -> list[Pass]:
        passes = []
        for step in scenario.steps:
            changes: dict[str, Any] = {
                name: self.workshop.own_program(stage, runner, route, kept)
                for name, stage in step.stages.items()
            }
            passes.append(replace(step.reference, **changes))
        return passes

    def _run_targets(self, scenario: Scenario, handwritten: bool) -> list[Run]:
        """Targets whose programs are the same share a run."""
        planned: list[tuple[Run, list[Pass]]] = []
        ways = self.workshop.ways(scenario.options)
        for language in self._without_target(scenario) if self._every_target else ():
            ways = [*ways, *self.workshop.plain_ways(language, scenario.options)]
        for way in ways:
            run, passes = self._plan_run(scenario, way, handwritten)
            for index, (other, other_passes) in enumerate(planned):
                if (other.label, other.message, other_passes) == (run.label, run.message, passes):
                    planned[index] = replace(other, targets=[*other.targets, *run.targets]), passes
                    break
            else:
                planned.append((run, passes))
        return [self._run(run, scenario, passes) if passes else run for run, passes in planned]

    def _without_target(self, scenario: Scenario) -> list[str]:
        """The languages of the hand-written code that no tested target would run."""
        stages = (stage for step in scenario.steps for stage in step.stages.values())
        written = {language for stage in stages for language in stage.handwritten}
        ways = self.workshop.ways(scenario.options) if written else ()
        return sorted(written - {way.route.back_end.name for way in ways})

    def _plan_run(self, scenario: Scenario, way: Way, handwritten: bool) -> tuple[Run, list[Pass]]:
        language, code, passes = way.route.back_end.name, {}, []
        stages = [stage for step in scenario.steps for stage in step.stages.values()]
        handwritten = handwritten and any(language in stage.handwritten for stage in stages)
        origin = "hand-written " if handwritten else "generated " * way.runner.reference
        label = way.runner.label.format(language=origin + language.upper())
        run = Run(
            runner=way.runner.name,
            label=label,
            targets=[way.target] if way.target else [],
            status="done",
        )
        if problem := self._problem_with(way.runner):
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
                    translation = self.workshop.translate(stage, way)
                    translating = False
                    title = written.path if written else f"{stage.source.path}: {stage.entry_point}"
                    code[title] = written.code if written else translation.code
                    is_kept |= translation._handed is not None and not written
                    if not is_kept:
                        programs[id(stage)] = self.workshop.program(translation, way, written)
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
            if translating and self._settings.skip_refusals:
                return replace(run, status="unsupported", message=error.diagnostics[0].message), []
            return replace(run, status="refused", message=str(error), code=code), []
        except ToolError as error:
            # A target that ships text builds without the compiler, so the others go on without it.
            others = (each for each in self.workshop.ways({}) if each.compiler is not way.compiler)
            if handwritten or way.route.format != language or not any(others):
                raise
            return replace(run, status="unsupported", message=str(error)), []
        return replace(run, code=code), passes

    def _run(self, run: Run, scenario: Scenario, passes: Sequence[Pass]) -> Run:
        job = RunJob(resources=scenario.resources, passes=passes, outputs=list(scenario.outputs))
        result = self._processes[run.runner].run(job, scenario.timeout or self._settings.timeout)
        return replace(
            run,
            status=result.status,
            message=result.message,
            outputs=result.outputs,
            caveats=result.caveats,
        )


def _update_goldens(
    scenario: Scenario, runs: Sequence[Run], outputs: dict[str, Output]
) -> list[str]:
    """Write each golden file that is missing or differs, but only from a result beyond doubt."""
    done = [run for run in runs if run.status == "done"]
    targets = [run for run in done if not run.reference]
    sources = [run for run in done if run.reference] or targets
    notes = []
    for name, golden in scenario.goldens.items():
        alone = {name: outputs[name]}
        agreed = [one for one in sources if all(agree(alone, one, other) for other in targets)]
        if not agreed or not targets:
            notes.append(f"{golden.path.name} was not written, because the runs do not agree")
        elif not outputs[name].stated or outputs[name].against_stated(agreed[0].outputs[name]):
            outputs[name] = golden.save(agreed[0].outputs[name])
            notes.append(f"wrote {golden.path.name}")
    return notes


def _wrote_nothing(scenario: Scenario, runs: Sequence[Run]) -> bool:
    if any(output.stated for output in scenario.outputs.values()):
        return False
    first: Mapping[str, bytes] = {
        name: resource.data if isinstance(resource, Buffer) else resource.levels[0]
        for name, resource in scenario.resources.items()
        if name in scenario.outputs and isinstance(resource, Buffer | Texture)
    }
    return all(run.outputs == first for run in runs if run.status == "done")

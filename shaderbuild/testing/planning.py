"""Make the passes that a runner is given, for a target or for a source's own binary."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from shaderbuild.errors import ShaderError, ToolError, UsageError
from shaderbuild.pipeline.route import Route
from shaderbuild.pipeline.translation import Translation
from shaderbuild.plugin import Pass, Program, Runner
from shaderbuild.testing.dxil_interfaces import CannotRun, WrongRegister
from shaderbuild.testing.dxil_programs import Dxil
from shaderbuild.testing.execution_paths import DXIL, ExecutionPath
from shaderbuild.testing.programs import ProgramBuilder
from shaderbuild.testing.results import Run
from shaderbuild.testing.runners import Runners
from shaderbuild.testing.scenario import Scenario, Stage, Step

_SPIRV = "spirv"


@dataclass
class Plan:
    """With no `passes`, `run` says why not. `again` gives them with other bits for `undef`."""

    run: Run
    passes: list[Pass] = field(default_factory=list)
    again: Callable[[], list[Pass]] | None = None


class Planner:
    """With `skip_refusals`, a shader that a target cannot express is unsupported, not refused."""

    def __init__(self, programs: ProgramBuilder, runners: Runners, skip_refusals: bool) -> None:
        self._programs, self._runners, self._skip_refusals = programs, runners, skip_refusals

    def own_plans(self, scenario: Scenario) -> list[Plan]:
        """The reference of a source that an outside compiler reads is that compiler's binary.

        A source that is such a binary is its own. HLSL has two, and the DXIL comes first.
        """
        programs = self._programs
        formats = {programs.own_format(stage) for stage in scenario.stages}
        has_dxil = any(map(programs.has_own_dxil, scenario.stages))
        plans = []
        for runner in (each for each in programs.host.runners.values() if not each.reference):
            is_second = has_dxil and runner.format == _SPIRV
            if is_second:
                plans.append(self._own_dxil_plan(scenario, runner))
            if runner.format in formats:
                plans.append(self._own_plan(scenario, runner, is_second))
        return plans

    def target_plan(self, scenario: Scenario, way: ExecutionPath, handwritten: bool) -> Plan:
        programs, language = self._programs, way.route.back_end.name
        handwritten = handwritten and any(language in each.handwritten for each in scenario.stages)
        run = _target_run(way, handwritten)
        if problem := self._runners.problem_with(way.runner):
            return Plan(replace(run, status="unsupported", message=problem))
        translations: dict[int, Translation] = {}
        code: dict[str, str] = {}
        try:
            for stage in (each for each in scenario.stages if id(each) not in translations):
                translations[id(stage)] = translation = programs.translate(stage, way)
                if other := programs.other_way(way, translation):
                    return self.target_plan(scenario, other, handwritten)
                written = stage.handwritten.get(language) if handwritten else None
                title = written.path if written else f"{stage.source.path}: {stage.entry_point}"
                code[title] = written.code if written else translation.code
                if translation._is_kept and handwritten and not written:
                    raise UsageError("an untranslated source cannot run beside hand-written code")
        except ShaderError as error:
            if self._skip_refusals or way.stand_in:
                return Plan(
                    replace(run, status="unsupported", message=error.diagnostics[0].message)
                )
            return Plan(replace(run, status="refused", message=str(error), code=code))
        is_kept = not handwritten and any(each._is_kept for each in translations.values())
        run = replace(run, code=code, untranslated=is_kept)
        try:
            return self._compiled_plan(scenario, way, run, translations, handwritten)
        except ShaderError as error:
            run = replace(run, status="unsupported" if way.stand_in else "refused")
            return Plan(replace(run, message=str(error)))
        except ToolError as error:
            # A target that ships text builds without the compiler, so the others go on without it.
            tool = way.compiler and way.compiler.tool
            others = (e for e in programs.ways({}) if (e.compiler and e.compiler.tool) != tool)
            if handwritten or way.route.format != language or not any(others):
                raise
            return Plan(replace(run, status="unsupported", message=str(error)))

    def _compiled_plan(
        self,
        scenario: Scenario,
        way: ExecutionPath,
        run: Run,
        translations: Mapping[int, Translation],
        handwritten: bool,
    ) -> Plan:
        """Raises ShaderError, or ToolError for a missing compiler."""
        programs, language = self._programs, way.route.back_end.name
        if run.untranslated and not way.reads_dxil:
            # Only DXIL has the registers that its compiler chose, so another binary stands in.
            return Plan(run, self._own_passes(scenario, way.runner, way.route, kept=True))
        made: dict[int, Program] = {}
        loaded: list[str] = []
        for stage in {id(each): each for each in scenario.stages}.values():
            translation = translations[id(stage)]
            if run.untranslated and not translation._is_kept and _crosses_as_bits(translation):
                if not stage.supplied:
                    cause = f"'{stage.entry_point}' shares what is no f32 with an HLSL source"
                    run = replace(run, unshipped=cause)
                continue
            written = stage.handwritten.get(language) if handwritten else None
            made[id(stage)] = program = programs.program(translation, way, written)
            is_text = way.route.format == language
            if not (written or stage.supplied or way.changed) and (
                is_text or way.compiler is way.route.compiler
            ):
                shipped = translation.code if is_text else program.code
                data = shipped.encode() if isinstance(shipped, str) else shipped
                loaded.append(hashlib.sha256(data).hexdigest())
        run = replace(run, loaded=list(dict.fromkeys(loaded)))
        if not way.reads_dxil:
            passes = [_with(step, lambda each: made[id(each)]) for step in scenario.steps]
            return Plan(run, passes)

        def dxil_of(stage: Stage) -> Dxil | None:
            if id(stage) not in made:
                return None
            container, reflection = made[id(stage)].code, made[id(stage)].reflection
            assert isinstance(container, bytes)
            if translations[id(stage)]._is_kept:
                return programs.dxil.of_hlsl(container, reflection, stage)
            return Dxil(container, reflection)

        return self._dxil_plan(scenario, way.runner, run, dxil_of)

    def _dxil_plan(
        self, scenario: Scenario, runner: Runner, run: Run, dxil_of: Callable[[Stage], Dxil | None]
    ) -> Plan:
        programs = self._programs.dxil
        try:
            steps = [
                (step, {name: dxil_of(stage) for name, stage in step.stages.items()})
                for step in scenario.steps
            ]
            passes = [programs.make_pass(step, stages, runner) for step, stages in steps]
        except CannotRun as error:
            return Plan(replace(run, status="unsupported", message=str(error), loaded=()))
        except WrongRegister as error:
            return Plan(replace(run, status="refused", message=str(error), loaded=()))
        every = (each for _, stages in steps for each in stages.values() if each)
        if not any(map(programs.has_undefined, every)):
            return Plan(run, passes)
        return Plan(
            run, passes, lambda: [programs.make_pass(*each, runner, True) for each in steps]
        )

    def _own_dxil_plan(self, scenario: Scenario, runner: Runner) -> Plan:
        programs = self._programs
        label = runner.label.format(language=DXIL.upper())
        run = Run(runner=runner.name, label=label, reference=True, status="done")
        if problem := self._runners.problem_with(runner):
            return Plan(replace(run, status="unsupported", message=problem))

        def dxil_of(stage: Stage) -> Dxil | None:
            if programs.own_format(stage) == DXIL:
                return programs.dxil.of_source(stage.source.data)
            if not programs.has_own_dxil(stage):
                return None
            if stage.overrides:
                raise CannotRun("DXIL has no specialisation constants")
            return programs.dxil.of_hlsl(*programs.own_dxil(stage), stage)

        try:
            return self._dxil_plan(scenario, runner, run, dxil_of)
        except ShaderError as error:
            errors = [each.message for each in error.diagnostics if each.severity == "error"]
            return Plan(replace(run, status="unsupported", message="; ".join(errors[:1])))

    def _own_plan(self, scenario: Scenario, runner: Runner, stand_in: bool) -> Plan:
        label = runner.label.format(language="the compiler's own output")
        run = Run(
            runner=runner.name,
            label=label,
            reference=not stand_in,
            stand_in=stand_in,
            status="done",
        )
        if problem := self._runners.problem_with(runner):
            return Plan(replace(run, status="unsupported", message=problem))
        route = self._programs.ways(scenario.options)[0].route
        try:
            return Plan(run, self._own_passes(scenario, runner, route, kept=False))
        except ShaderError as error:
            if not stand_in:
                raise
            return Plan(replace(run, status="unsupported", message=str(error)))

    def _own_passes(
        self, scenario: Scenario, runner: Runner, route: Route, kept: bool
    ) -> list[Pass]:
        return [
            _with(step, lambda stage: self._programs.own_program(stage, runner, route, kept))
            for step in scenario.steps
        ]


def _target_run(way: ExecutionPath, handwritten: bool) -> Run:
    language = way.route.back_end.name.upper()
    if handwritten:
        language = f"hand-written {language}{' as DXIL' * way.reads_dxil}"
    elif way.reads_dxil:
        language = DXIL.upper()
    elif way.runner.reference:
        language = f"generated {language}"
    unshipped = ""
    if way.changed:
        unshipped = f"the test changes the option '{way.changed[0]}'"
    elif way.compiler and way.route.format not in (way.compiler.format, way.route.back_end.name):
        unshipped = "" if way.stand_in else f"no runner takes {way.route.format}"
    return Run(
        runner=way.runner.name,
        label=way.runner.label.format(language=language),
        targets=[way.target] if way.target else [],
        stand_in=way.stand_in,
        unshipped=unshipped,
        status="done",
    )


def _with(step: Step, program_of: Callable[[Stage], Program]) -> Pass:
    changes: dict[str, Any] = {name: program_of(stage) for name, stage in step.stages.items()}
    return replace(step.reference, **changes)


def _crosses_as_bits(translation: Translation) -> bool:
    """Generated HLSL passes every varying as a `float4`, which Vulkan links with no other type."""
    side = "outputs" if translation.stage == "vertex" else "inputs"
    varyings = [each for each in translation.reflection[side] if "location" in each]
    return any(each["type"].get("scalar") != "f32" for each in varyings)

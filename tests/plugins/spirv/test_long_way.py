"""Every known-answer case: WGSL -> HLSL -> DXC -> SPIR-V -> GLSL or HLSL -> Vulkan."""

from dataclasses import replace

import pytest

import dxc
import glslang
from gpu import CASES, run_case
from shaderbuild import translate
from shaderbuild.plugin import ComputePass
from shaderbuild.testing.processes import RunnerProcess
from spirv import module_of


def through(language, program):
    module_of(program.code)
    (made,) = translate(program.code, language, options={"vulkan": True})
    compiler = glslang if language == "glsl" else dxc
    code = compiler.compile_translation(made, "spirv")
    return replace(program, code=code, function=made.function)


def run_the_long_way(monkeypatch, name, language, optimization):
    run, translated = RunnerProcess.run, []

    def run_translated(process, job, timeout):
        passes = []
        for step in job.passes:
            fields = ["program"] if isinstance(step, ComputePass) else ["vertex", "fragment"]
            programs = {key: getattr(step, key) for key in fields if getattr(step, key)}
            translated.extend(programs)
            passes.append(replace(step, **{k: through(language, p) for k, p in programs.items()}))
        return run(process, replace(job, passes=passes), timeout)

    monkeypatch.setattr(RunnerProcess, "run", run_translated)
    run_case(name, format="spirv", options={"optimization": optimization})
    assert translated


@pytest.mark.corpus
@pytest.mark.parametrize("name", CASES)
def test_optimised_through_glsl(monkeypatch, name):
    run_the_long_way(monkeypatch, name, "glsl", 3)


@pytest.mark.parametrize("name", CASES[::8])
def test_unoptimised_through_glsl(monkeypatch, name):
    run_the_long_way(monkeypatch, name, "glsl", 0)


@pytest.mark.parametrize("name", CASES[2::5])
def test_optimised_through_hlsl(monkeypatch, name):
    run_the_long_way(monkeypatch, name, "hlsl", 3)

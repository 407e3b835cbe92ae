"""Run shaders on the device, with one warm process for each runner.

    run_wgsl(source, {"values": [0, 1, 2]})             WGSL -> HLSL -> DXC -> Vulkan
    run_wgsl(source, {"values": [0, 1, 2]}, on="wgpu")  the same WGSL, on the reference
    run_translation(translation, {...})                 for HLSL that was made from IR
    run_case("int_dot_product")                         asserts a shipped case's answers

A buffer is given by its WGSL name, as a test file's value (lists, and dicts for structs) or as
bytes, and comes back in the same form. One that is left out is zeros, with `lengths[name]`
elements in its runtime-sized array, or else one for each invocation.
"""

import atexit
from functools import cache
from math import prod

from dxc import compile_translation
from needs import missing
from shaderbuild import ToolError, translate
from shaderbuild.pipeline.host import default_host
from shaderbuild.plugin import Program
from shaderbuild.testing.conformance import Case, case_names
from shaderbuild.testing.jobs import compute_job, layouts_of
from shaderbuild.testing.processes import RunnerProcess

CASES = case_names()
TIMEOUT = 120


@cache
def _process(name):
    process = RunnerProcess(name, device=None if name == "vulkan" else runner().device)
    atexit.register(process.close)
    return process


def runner(name="vulkan"):
    """The warm process of a runner. With no device, the test is skipped, or fails in CI."""
    try:
        assert _process(name).device
    except ToolError as error:
        missing(str(error))
    return _process(name)


def run_wgsl(
    source,
    buffers=None,
    *,
    dispatch=1,
    immediates=None,
    lengths=None,
    entry_point=None,
    overrides=None,
    options=None,
    on="vulkan",
):
    """The content of each writable buffer after one dispatch. `options` are the HLSL target's."""
    program, listing = _program(source, entry_point, overrides, options, on)
    return _run_values(program, listing, on, buffers, dispatch, immediates, lengths)


def run_translation(translation, buffers=None, *, dispatch=1, immediates=None, lengths=None):
    program = _compiled(translation)
    return _run_values(program, translation.code, "vulkan", buffers, dispatch, immediates, lengths)


def case_differences(name, *, options=None, on="vulkan"):
    """The words in which a case's result differs from its known answer."""
    return _run_case(Case(name), options, on)[0]


def run_case(name, *, options=None, on="vulkan"):
    case = Case(name)
    differences, listing = _run_case(case, options, on)
    lines = [f"{d.field}: expected {_show(d.expected)}, got {_show(d.actual)}" for d in differences]
    assert not lines, "\n".join([f"{name}: {case.about}", *lines[:12], "", listing])


def _show(value):
    return f"{value} ({value:#x})" if isinstance(value, int) else str(value)


def _run_case(case, options, on):
    program, listing = _program(case.source, "main", None, options, on)
    outputs = _run(program, listing, on, case.workgroups, case.data(program.reflection))
    return case.differences(program.reflection, outputs), listing


def _program(source, entry_point, overrides, options, on):
    if on == "vulkan":
        (translation,) = translate(
            source, "hlsl", entry_point=entry_point, overrides=overrides, options=options
        )
        return _compiled(translation), translation.code
    from shaderbuild.pipeline.shader import Shader

    shader = Shader.from_bytes(default_host(), "test.wgsl", source.encode(), options)
    (name,) = shader.select(entry_point)
    reflection = shader.reflect(name, overrides)
    program = Program(code=source, function=name, reflection=reflection, overrides=overrides or {})
    return program, source


def _compiled(translation):
    return Program(
        code=compile_translation(translation, "spirv"),
        function=translation.function,
        reflection=translation.reflection,
    )


def _run_values(program, listing, on, buffers, dispatch, immediates, lengths):
    workgroups = (*([dispatch] if isinstance(dispatch, int) else dispatch), 1, 1)[:3]
    reflection, given = program.reflection, dict(buffers or {})
    if immediates is not None:
        given[reflection["immediates"]["name"]] = immediates
    layouts, data = layouts_of(reflection), {}
    assert given.keys() <= layouts.keys(), f"the entry point uses only {list(layouts)}"
    for name, layout in layouts.items():
        value = given.get(name)
        if isinstance(value, bytes):
            data[name] = value + bytes(-len(value) % 4)
            continue
        length = (lengths or {}).get(name) or layout.length_in(value)
        length = length or prod([*workgroups, *reflection["workgroup_size"]])
        layout = layouts[name] = layout.with_length(length)
        data[name] = bytes(layout.size) if value is None else layout.pack(value, name).data
    return {
        name: content if isinstance(given.get(name), bytes) else layouts[name].unpack(content)
        for name, content in _run(program, listing, on, workgroups, data).items()
    }


def _run(program, listing, on, workgroups, data):
    result = runner(on).run(compute_job(program, workgroups, data), TIMEOUT)
    if result.status == "unsupported":
        missing(result.message)
    assert result.status == "done", f"{on}: {result.status}: {result.message}\n\n{listing}"
    return result.outputs

"""Turn a program and its data into a runner's job."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from shaderbuild.plugin import Buffer, ComputePass, Program, RunJob
from shaderbuild.testing.values import Layout

BUFFER_KINDS = ("uniform_buffer", "storage_buffer")


def layouts_of(reflection: Mapping[str, Any]) -> dict[str, Layout]:
    """The layout of each buffer and of the immediate data, by name."""
    variables = [each for each in reflection["bindings"] if each["kind"] in BUFFER_KINDS]
    if reflection["immediates"]:
        variables.append(reflection["immediates"])
    return {each["name"]: Layout(each["type"], reflection["structs"]) for each in variables}


def outputs_of(reflection: Mapping[str, Any]) -> list[str]:
    return [each["name"] for each in reflection["bindings"] if each["access"] != "read"]


def compute_job(
    program: Program, workgroups: tuple[int, int, int], data: Mapping[str, bytes]
) -> RunJob:
    """One dispatch. `data` has the bytes of each binding and of the immediate data, by name."""
    reflection = program.reflection
    names = [binding["name"] for binding in reflection["bindings"]]
    step = ComputePass(
        program=program,
        workgroups=workgroups,
        bindings={name: name for name in names},
        immediates=data[reflection["immediates"]["name"]] if reflection["immediates"] else b"",
    )
    resources = {name: Buffer(data[name]) for name in names}
    return RunJob(resources=resources, passes=[step], outputs=outputs_of(reflection))

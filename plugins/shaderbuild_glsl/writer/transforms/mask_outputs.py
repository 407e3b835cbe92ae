"""Keep the outputs that `mask_outputs` names inside the shader, as private variables."""

from __future__ import annotations

from typing import Any

from shaderbuild import ir
from shaderbuild.lowering import make_private
from shaderbuild_glsl.writer.target import Target, describe


def run(module: ir.Module, target: Target) -> None:
    masks = target.options["mask_outputs"]
    for variable in module.variables.copy():
        if variable.space == "output" and is_masked(variable.io, masks):
            if target.stage == "tess_control" or target.stage == "mesh":
                message = "an output that invocations share cannot be masked"
                raise target.error(message, variable)
            for entry in describe(target, variable):
                target.reflection["outputs"].remove(entry)
            make_private(target.module, variable)


def is_masked(io: ir.Interface | None, masks: list[dict[str, Any]]) -> bool:
    if io is None or not masks:
        return False
    places = [(mask.get("location"), mask.get("component", 0)) for mask in masks]
    is_named = any(mask.get("builtin") == io.builtin for mask in masks)
    return is_named or (io.location, max(io.component, 0)) in places

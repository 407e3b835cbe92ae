"""Keep the outputs that `mask_outputs` names inside the shader, as private variables."""

from __future__ import annotations

from typing import Any

from shaderbuild import ir
from shaderbuild.lowering import make_private
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.target import describe, target_of


def run(module: ir.Module, context: Context) -> None:
    masks = context.options["mask_outputs"]
    if not masks:
        return
    target = target_of(module, context)
    for variable in module.variables.copy():
        if variable.space == "output" and is_masked(variable.io, masks):
            if target.stage == "tess_control" or target.stage == "mesh":
                message = "an output that invocations share cannot be masked"
                raise module.error(message, variable.pos)
            for entry in describe(target, variable):
                context.reflection["outputs"].remove(entry)
            make_private(target.module, variable)


def is_masked(io: ir.Interface | None, masks: list[dict[str, Any]]) -> bool:
    if io is None:
        return False
    place = (io.location, max(io.component, 0))
    for mask in masks:
        if (
            mask.get("builtin") == io.builtin
            or (mask.get("location"), mask.get("component", 0)) == place
        ):
            return True
    return False

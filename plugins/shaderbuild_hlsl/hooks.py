"""What this plugin registers. `pipeline` has the transforms and their order."""

from __future__ import annotations

from shaderbuild import hookimpl
from shaderbuild.plugin import BackEnd, Transform, lazy
from shaderbuild_hlsl import options, pipeline


@hookimpl
def shaderbuild_back_ends() -> list[BackEnd]:
    own = [options.HLSL_VERSION, options.LINE_DIRECTIVES, options.VULKAN]
    printer = lazy(f"{__package__}.printer.module")
    return [BackEnd("hlsl", printer, suffix=".hlsl", transforms=pipeline.PIPELINE, options=own)]


@hookimpl
def shaderbuild_transforms() -> list[Transform]:
    return pipeline.transforms()

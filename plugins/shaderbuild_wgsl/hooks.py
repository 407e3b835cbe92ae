"""Register the WGSL front end and back end."""

from __future__ import annotations

from shaderbuild import hookimpl
from shaderbuild.plugin import BackEnd, FrontEnd, Option, Transform, lazy
from shaderbuild_wgsl.writer.pipeline import PIPELINE, TRANSFORMS


@hookimpl
def shaderbuild_front_ends() -> list[FrontEnd]:
    extra = Option("extra_scalars", False, "admit i16, u16, i64, u64 and f64, which WGSL lacks")
    suffixes = [".wgsl", ".wesl"]
    read = lazy("shaderbuild_wgsl.reader.read", "read")
    outline = lazy("shaderbuild_wgsl.reader.linking.outline", "outline")
    return [
        FrontEnd("wgsl", read, suffixes=suffixes, default=True, options=[extra], outline=outline)
    ]


@hookimpl
def shaderbuild_transforms() -> list[Transform]:
    return TRANSFORMS


@hookimpl
def shaderbuild_back_ends() -> list[BackEnd]:
    defaults = {"keep_overrides": True}
    printer = lazy("shaderbuild_wgsl.writer.printer.module", "print_module")
    return [
        BackEnd(
            "wgsl",
            printer,
            suffix=".wgsl",
            transforms=PIPELINE,
            defaults=defaults,
            capabilities=(),
        )
    ]

"""Register the WGSL front end and back end."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shaderbuild import hookimpl
from shaderbuild.plugin import BackEnd, Context, FrontEnd, Option, Printed, ReadRequest

if TYPE_CHECKING:
    from shaderbuild import ir


def _read(request: ReadRequest) -> ir.Module:
    from shaderbuild_wgsl.reader import read

    return read(request)


def _print(module: ir.Module, context: Context) -> Printed:
    from shaderbuild_wgsl.writing.printer import print_module

    return print_module(module, context)


@hookimpl
def shaderbuild_front_ends() -> list[FrontEnd]:
    extra = Option("extra_scalars", False, "admit i16, u16, i64, u64 and f64, which WGSL lacks")
    return [FrontEnd("wgsl", _read, suffixes=[".wgsl", ".wesl"], default=True, options=[extra])]


@hookimpl
def shaderbuild_back_ends() -> list[BackEnd]:
    transforms = ["substitute_overrides", "empty_entry_point"]
    defaults = {"keep_overrides": True}
    return [BackEnd("wgsl", _print, suffix=".wgsl", transforms=transforms, defaults=defaults)]

"""Register the WGSL front end."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shaderbuild import hookimpl
from shaderbuild.plugin import FrontEnd, Option, ReadRequest

if TYPE_CHECKING:
    from shaderbuild import ir


def _read(request: ReadRequest) -> ir.Module:
    from shaderbuild_wgsl.reader import read

    return read(request)


@hookimpl
def shaderbuild_front_ends() -> list[FrontEnd]:
    extra = Option("extra_scalars", False, "admit i16, u16, i64, u64 and f64, which WGSL lacks")
    return [FrontEnd("wgsl", _read, suffixes=[".wgsl", ".wesl"], default=True, options=[extra])]

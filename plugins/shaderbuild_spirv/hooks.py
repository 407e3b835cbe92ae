"""Register the SPIR-V front end."""

from __future__ import annotations

from typing import TYPE_CHECKING

from shaderbuild import hookimpl
from shaderbuild.plugin import FrontEnd, ReadRequest

if TYPE_CHECKING:
    from shaderbuild import ir


def _read(request: ReadRequest) -> ir.Module:
    from shaderbuild_spirv.reader import read

    return read(request)


@hookimpl
def shaderbuild_front_ends() -> list[FrontEnd]:
    return [FrontEnd("spirv", _read, suffixes=[".spv"], binary=True, default=True)]

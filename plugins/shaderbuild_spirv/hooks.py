"""Register the SPIR-V front end."""

from __future__ import annotations

from shaderbuild import hookimpl
from shaderbuild.plugin import FrontEnd, lazy


@hookimpl
def shaderbuild_front_ends() -> list[FrontEnd]:
    read = lazy(f"{__package__}.reader.read", "read")
    return [FrontEnd("spirv", read, suffixes=[".spv"], binary=True, default=True)]

"""The line of the source that a position in the IR lies in."""

from __future__ import annotations

from typing import NamedTuple

from shaderbuild import ir


class Line(NamedTuple):
    path: str
    number: int

    def __str__(self) -> str:
        return f"{self.path}:{self.number}"


def line_at(module: ir.Module, pos: int) -> Line | None:
    """None where the IR has no position, as for SPIR-V without debug information."""
    if pos < 0 or not module.sources:
        return None
    source, offset = ir.locate(module.sources, pos)
    return Line(source.path, source.line_of(offset))

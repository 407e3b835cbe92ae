"""The config's `[[source_options]]`: how the sources that some globs match are read."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from shaderbuild.builder.tracking.globs import matches
from shaderbuild.tables import Table


@dataclass(frozen=True)
class SourceOptions:
    """`options` are as written: only the front ends know which are valid."""

    sources: tuple[str, ...]
    options: dict[str, Any]


def source_globs(table: Table) -> tuple[str, ...]:
    if not (globs := table.paths("sources")):
        raise table.wrong("sources", 'a list of globs, such as ["shaders/**/*.wgsl"]')
    return tuple(dict.fromkeys(globs))


def read_source_options(table: Table) -> SourceOptions:
    options = {name: item for name, item in table.data.items() if name != "sources"}
    return SourceOptions(source_globs(table), options)


def options_for(tables: Iterable[SourceOptions], folder: str, name: str) -> dict[str, Any]:
    """A later table's value replaces an earlier one's."""
    found: dict[str, Any] = {}
    for table in tables:
        if any(matches(folder, pattern, name) for pattern in table.sources):
            found |= table.options
    return found

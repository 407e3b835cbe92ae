"""The config's `[[source_options]]`: how the sources that some globs match are read."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from shaderbuild.builder.config_values import as_table, source_globs, wrong
from shaderbuild.builder.globs import matches


@dataclass(frozen=True)
class SourceOptions:
    """`options` are as written: only the front ends know which are valid."""

    sources: tuple[str, ...]
    options: dict[str, Any]


def read_source_options(value: object) -> tuple[SourceOptions, ...]:
    if not isinstance(value, list):
        raise wrong("source_options", "a list of tables, each headed [[source_options]]", value)
    tables = []
    for index, each in enumerate(value):
        key = f"source_options[{index}]"
        table = as_table(each, key)
        options = {name: item for name, item in table.items() if name != "sources"}
        tables.append(SourceOptions(source_globs(table, key), options))
    return tuple(tables)


def options_for(tables: Iterable[SourceOptions], folder: str, name: str) -> dict[str, Any]:
    """A later table's value replaces an earlier one's."""
    found: dict[str, Any] = {}
    for table in tables:
        if any(matches(folder, pattern, name) for pattern in table.sources):
            found |= table.options
    return found

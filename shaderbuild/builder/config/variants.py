"""`[[variants]]`: the ways in which one source is built."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

from shaderbuild.diagnostics import Diagnostic
from shaderbuild.errors import UsageError, suggest
from shaderbuild.tables import Table

TABLE_LIMIT = 65536
_ENCODER = json.JSONEncoder(sort_keys=True)

Value = bool | int | float | str

# Overrides come last and so vary fastest: variants that differ only in them share one reading.
_KINDS = {
    "features": "true or false",
    "defines": "strings, finite numbers, or true or false",
    "overrides": "finite numbers, or true or false",
}

_Axes = dict[str, tuple[str, tuple[Value, ...]]]
"""Each name's kind and values."""


@dataclass(frozen=True)
class Variant:
    """The values for one build of a source. No name is of two kinds."""

    features: dict[str, Any] = field(default_factory=dict)
    defines: dict[str, Any] = field(default_factory=dict)
    overrides: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def values(self) -> dict[str, Value]:
        """As the manifest has them."""
        return dict(sorted((self.features | self.defines | self.overrides).items()))

    @cached_property
    def key(self) -> str:
        return canonical_json([self.features, self.defines, self.overrides])

    def __str__(self) -> str:
        return ", ".join(f"{name} = {json.dumps(value)}" for name, value in self.values.items())


@dataclass(frozen=True)
class VariantTable:
    """Every combination of each of `products`, but those that match one of `excluded`."""

    sources: tuple[str, ...]
    products: tuple[_Axes, ...]
    excluded: tuple[dict[str, set[str]], ...]

    def names(self, kind: str) -> set[str]:
        return {name for axes in self.products for name, axis in axes.items() if axis[0] == kind}

    def expand(self) -> Iterator[Variant]:
        for axes in self.products:
            names = [name for kind in _KINDS for name in sorted(axes) if axes[name][0] == kind]
            for values in product(*(axes[name][1] for name in names)):
                chosen = dict(zip(names, values, strict=True))
                if not any(_matches(chosen, rule) for rule in self.excluded):
                    variant = Variant()
                    for name, value in chosen.items():
                        getattr(variant, axes[name][0])[name] = value
                    yield variant


def canonical_json(value: object) -> str:
    """Tells apart what Python holds equal: 1, 1.0 and true, and 0.0 and -0.0."""
    return _ENCODER.encode(value)


def with_cases(diagnostic: Diagnostic, cases: Sequence[object], total: int) -> Diagnostic:
    """Where a message holds for only some of a source's `total` cases, a note names the first."""
    if len(cases) == total:
        return diagnostic
    note = Diagnostic(
        "note", f"{cases[0]}, and {len(cases) - 1} more" if cases[1:] else f"{cases[0]}"
    )
    return replace(diagnostic, notes=(*diagnostic.notes, note))


def source_globs(table: Table) -> tuple[str, ...]:
    """The key `sources`, which the project's table and others have too."""
    if not (globs := table.paths("sources")):
        raise table.wrong("sources", 'a list of globs, such as ["shaders/**/*.wgsl"]')
    return tuple(dict.fromkeys(globs))


def read_variants(table: Table) -> VariantTable:
    table.allow(("sources", *_KINDS, "list", "exclude"))
    if table.data.get("list") == []:
        raise UsageError(f"'{table.key('list')}' needs at least one entry")
    shared, entries = _axes(table), table.tables("list")
    for entry in entries:
        entry.allow(_KINDS)
    products = [shared | _axes(entry) for entry in entries] or [shared]
    count = sum(math.prod(len(values) for _, values in axes.values()) for axes in products)
    if count > TABLE_LIMIT:
        raise UsageError(f"'{table.prefix}' makes {count:,} variants; the limit is {TABLE_LIMIT:,}")
    rules = [_rule(entry, products) for entry in table.tables("exclude")]
    result = VariantTable(source_globs(table), tuple(products), tuple(rules))
    if next(result.expand(), None) is None:
        raise UsageError(f"'{table.key('exclude')}' leaves no variant")
    return result


def _axes(table: Table) -> _Axes:
    axes: _Axes = {}
    for kind, wanted in _KINDS.items():
        given = table.table(kind)
        for name in given:
            key = given.key(name)
            if name in axes:
                raise UsageError(f"'{key}' is also among the {axes[name][0]}; rename one")
            if kind != "overrides" and not name.isidentifier():
                raise UsageError(f"'{key}' is not a name that a shader could use")
            values = _values(given, name)
            for each in values:
                if not _is_of_kind(each, kind):
                    raise given.wrong_item(name, wanted, each)
            axes[name] = kind, tuple({canonical_json(each): each for each in values}.values())
    return axes


def _values(table: Table, name: str) -> list[Any]:
    given = table.data[name]
    if given == []:
        raise UsageError(f"'{table.key(name)}' needs at least one value")
    return given if isinstance(given, list) else [given]


def _is_of_kind(value: object, kind: str) -> bool:
    if kind == "features":
        return isinstance(value, bool)
    if isinstance(value, str):
        return kind == "defines"
    return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))


def _rule(entry: Table, products: list[_Axes]) -> dict[str, set[str]]:
    """A name or a value that no variant has would exclude nothing, so it is taken for a mistake."""
    rule = {}
    for name in entry:
        known = {canonical_json(each) for axes in products for each in axes.get(name, ("", ()))[1]}
        if not known:
            hint = suggest(name, {each for axes in products for each in axes})
            raise UsageError(f"'{entry.key(name)}' names nothing that varies here{hint}")
        values = _values(entry, name)
        for each in values:
            if not _is_of_kind(each, "defines") or canonical_json(each) not in known:
                raise entry.wrong_item(name, f"one of {', '.join(sorted(known))}", each)
        rule[name] = set(map(canonical_json, values))
    return rule


def _matches(chosen: Mapping[str, Value], rule: dict[str, set[str]]) -> bool:
    return all(name in chosen and canonical_json(chosen[name]) in rule[name] for name in rule)

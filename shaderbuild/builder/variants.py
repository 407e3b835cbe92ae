"""`[[variants]]`: the ways in which one source is built."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

from shaderbuild.builder.config_values import as_table, source_globs, wrong
from shaderbuild.diagnostics import Diagnostic
from shaderbuild.errors import UsageError, suggest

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
        return spelling([self.features, self.defines, self.overrides])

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


def spelling(value: object) -> str:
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


def read_variants(value: object, key: str) -> VariantTable:
    table = as_table(value, key, ("sources", *_KINDS, "list", "exclude"))
    if table.get("list") == []:
        raise UsageError(f"'{key}.list' needs at least one entry")
    shared = _axes(table, key)
    products = [
        shared | _axes(as_table(entry, place, _KINDS), place)
        for place, entry in _entries(table, key, "list")
    ] or [shared]
    count = sum(math.prod(len(values) for _, values in axes.values()) for axes in products)
    if count > TABLE_LIMIT:
        raise UsageError(f"'{key}' makes {count:,} variants; the limit is {TABLE_LIMIT:,}")
    rules = [_rule(entry, place, products) for place, entry in _entries(table, key, "exclude")]
    result = VariantTable(source_globs(table, key), tuple(products), tuple(rules))
    if next(result.expand(), None) is None:
        raise UsageError(f"'{key}.exclude' leaves no variant")
    return result


def _entries(table: dict[str, Any], key: str, name: str) -> list[tuple[str, object]]:
    entries = table.get(name, [])
    if not isinstance(entries, list):
        raise wrong(f"{key}.{name}", "a list of tables", entries)
    return [(f"{key}.{name}[{index}]", entry) for index, entry in enumerate(entries)]


def _axes(table: dict[str, Any], key: str) -> _Axes:
    axes: _Axes = {}
    for kind in _KINDS:
        for name, given in as_table(table.get(kind, {}), f"{key}.{kind}").items():
            place = f"{key}.{kind}.{name}"
            if name in axes:
                raise UsageError(f"'{place}' is also among the {axes[name][0]}; rename one")
            if kind != "overrides" and not name.isidentifier():
                raise UsageError(f"'{place}' is not a name that a shader could use")
            values = _values(given, place)
            for each in values:
                if not _is_of_kind(each, kind):
                    raise wrong(place, _KINDS[kind], each)
            axes[name] = kind, tuple({spelling(each): each for each in values}.values())
    return axes


def _values(given: Any, key: str) -> list[Any]:
    if given == []:
        raise UsageError(f"'{key}' needs at least one value")
    return given if isinstance(given, list) else [given]


def _is_of_kind(value: object, kind: str) -> bool:
    if kind == "features":
        return isinstance(value, bool)
    if isinstance(value, str):
        return kind == "defines"
    return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))


def _rule(entry: object, key: str, products: list[_Axes]) -> dict[str, set[str]]:
    """A name or a value that no variant has would exclude nothing, so it is taken for a slip."""
    rule = {}
    for name, given in as_table(entry, key).items():
        known = {spelling(each) for axes in products for each in axes.get(name, ("", ()))[1]}
        if not known:
            hint = suggest(name, {each for axes in products for each in axes})
            raise UsageError(f"'{key}.{name}' names nothing that varies here{hint}")
        values = _values(given, f"{key}.{name}")
        for each in values:
            if not _is_of_kind(each, "defines") or spelling(each) not in known:
                raise wrong(f"{key}.{name}", f"one of {', '.join(sorted(known))}", each)
        rule[name] = set(map(spelling, values))
    return rule


def _matches(chosen: Mapping[str, Value], rule: dict[str, set[str]]) -> bool:
    return all(name in chosen and spelling(chosen[name]) in rule[name] for name in rule)

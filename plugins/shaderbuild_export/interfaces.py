"""What a host program must know of each source, whatever its language: structs and numbers."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from shaderbuild_export.catalogue import Entry
from shaderbuild_export.layouts import Record, records_of

Key = tuple[str, ...]


@dataclass(frozen=True)
class Interface:
    """`name` and each constant's key are words to join. A constant that `varies` has no value.

    Where variants lay one struct out in several ways, each record has the variants that it is for.
    """

    source: str
    name: str
    records: dict[Record, str]
    constants: dict[Key, int]
    varies: list[Key]


def interfaces_of(entries: list[Entry], root: str) -> list[Interface]:
    """`root` is left out of the names."""
    by_source: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_source[entry.artifact.source].append(entry)
    return [_interface(source, own, root) for source, own in by_source.items()]


def _interface(source: str, entries: list[Entry], root: str) -> Interface:
    users: dict[Record, list[Entry]] = defaultdict(list)
    values: dict[Key, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    alike: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        alike[entry.artifact.reflection, entry.artifact.target].append(entry)
    for group in alike.values():
        for record in records_of(group[0].reflection):
            users[record] += group
        for key, value in _numbers(group[0]):
            values[key][group[0].artifact.entry_point].add(value)
    names = Counter(record.name for record in users)
    records = {each: _shared(users[each]) if names[each.name] > 1 else "" for each in users}
    constants, varies = {}, []
    for key, by_entry_point in sorted(values.items()):
        everywhere = set[int]().union(*by_entry_point.values())
        apart = {(entry_point, *key): own for entry_point, own in by_entry_point.items()}
        by_entry = len(everywhere) > 1 and len(apart) > 1
        for name, own in (apart if by_entry else {key: everywhere}).items():
            if len(own) == 1:
                (constants[name],) = own
            else:
                varies.append(name)
    stem, suffix = posixpath.splitext(source.removeprefix(f"{root}/"))
    # `lit.vert` and `lit.frag` are two sources, so only a suffix that names a language goes.
    short = stem if suffix in (".wgsl", ".wesl", ".hlsl", ".glsl", ".spv") else stem + suffix
    return Interface(source, short.lstrip("./"), records, constants, varies)


def _shared(entries: list[Entry]) -> str:
    """What the variants of these have in common, as a key."""
    pairs = [set(entry.text("variant").split(",")) for entry in entries]
    return ",".join(sorted(pairs[0].intersection(*pairs)))


def _numbers(entry: Entry) -> Iterator[tuple[Key, int]]:
    reflection, artifact = entry.reflection, entry.artifact
    for resource in [*reflection["bindings"], *reflection["hidden"]]:
        name = resource["name"]
        yield from (((name, key), resource[key]) for key in ("group", "binding") if key in resource)
        for key, value in (resource.get("target") or {}).items():
            if type(value) is int:
                yield (name, artifact.target, key), value
        if resource.get("type", {}).get("kind") == "array":
            yield (name, "stride"), resource["type"]["stride"]
    for side in ("input", "output"):
        for value in reflection[f"{side}s"]:
            if "location" in value:
                words = (artifact.entry_point, side, value["name"], "location")
                yield tuple(filter(None, words)), value["location"]
    for axis, size in zip("xyz", entry.workgroup_size, strict=True):
        if size:
            yield (artifact.entry_point, "workgroup_size", axis), size

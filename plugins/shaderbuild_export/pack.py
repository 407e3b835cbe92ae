"""One file that holds the artifacts and their reflections. `docs/engines.md` has the format."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from importlib.resources import files
from pathlib import PurePosixPath
from typing import Any

from shaderbuild import BuildResult, UsageError
from shaderbuild_export.catalogue import TEXT_FIELDS, Entry, entries_of
from shaderbuild_export.recent import Recent

_READER = "shaderbuild_pack.h"
_VERSION = 1
_HEADER = struct.Struct("<8sIIII8x")
_ENTRY = struct.Struct("<30I")
_CODE_ALIGNMENT = 16
_STALE = 1

_FILES = Recent[str, bytes]()
_FIELDS = Recent[Entry, tuple[list[bytes], list[int]]]()


def export(result: BuildResult, options: Mapping[str, Any]) -> dict[str, bytes]:
    entries = entries_of(result, options["targets"])
    paths = (path for each in entries for path in (each.artifact.path, each.artifact.reflection))
    contents = _FILES.of(paths, lambda path: (result.output / path).read_bytes())
    pack = bytearray(_HEADER.size + _ENTRY.size * len(entries))
    spans: dict[str | bytes, tuple[int, int]] = {}
    """By a file's path, or by a text's own bytes."""

    def span_of(key: str | bytes) -> tuple[int, int]:
        if isinstance(key, str):
            pack.extend(bytes(-len(pack) % _CODE_ALIGNMENT))
        content = contents[key] if isinstance(key, str) else key
        span = spans[key] = len(pack), len(content)
        pack.extend(content)
        pack.append(0)
        if len(pack) >= 1 << 32:
            raise UsageError("a pack holds under 4 GiB; export fewer targets to it")
        return span

    for index, (entry, (texts, numbers)) in enumerate(_FIELDS.of(entries, _fields).items()):
        words: list[int] = []
        keys: list[str | bytes] = [*texts, entry.artifact.path, entry.artifact.reflection]
        for key in keys:
            words += spans.get(key) or span_of(key)
        _ENTRY.pack_into(pack, _HEADER.size + _ENTRY.size * index, *words, *numbers)
    _HEADER.pack_into(pack, 0, b"SHDRPACK", _VERSION, len(pack), len(entries), _ENTRY.size)
    reader = PurePosixPath(options["path"]).with_name(_READER)
    return {options["path"]: bytes(pack), str(reader): (files(__package__) / _READER).read_bytes()}


def _fields(entry: Entry) -> tuple[list[bytes], list[int]]:
    texts = [entry.text(field).encode(errors="surrogateescape") for field in TEXT_FIELDS]
    return texts, [*entry.workgroup_size, _STALE * entry.artifact.stale, *entry.sdl3_counts]

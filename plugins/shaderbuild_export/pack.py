"""One file that holds the artifacts and their reflections. `docs/engines.md` has the format."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from shaderbuild import UsageError
from shaderbuild_export.catalogue import TEXT_FIELDS, entries_of

if TYPE_CHECKING:
    from shaderbuild import BuildResult

_READER = "shaderbuild_pack.h"
_VERSION = 1
_HEADER = struct.Struct("<8sIIII8x")
_ENTRY = struct.Struct("<24I")
_CODE_ALIGNMENT = 16
_STALE = 1


def export(result: BuildResult, options: Mapping[str, Any]) -> dict[str, bytes]:
    entries = entries_of(result, options["targets"])
    pack = bytearray(_HEADER.size + _ENTRY.size * len(entries))

    def append(content: bytes, alignment: int) -> tuple[int, int]:
        pack.extend(bytes(-len(pack) % alignment))
        span = len(pack), len(content)
        pack.extend(content + b"\0")
        if len(pack) >= 1 << 32:
            raise UsageError("a pack holds under 4 GiB; export fewer targets to it")
        return span

    @cache
    def text(value: str) -> tuple[int, int]:
        return append(value.encode(errors="surrogateescape"), 1)

    @cache
    def file(path: str) -> tuple[int, int]:
        return append((result.output / path).read_bytes(), _CODE_ALIGNMENT)

    for index, entry in enumerate(entries):
        spans = [text(entry.text(field)) for field in TEXT_FIELDS]
        spans += [file(entry.artifact.path), file(entry.artifact.reflection)]
        words = [*(word for span in spans for word in span), *entry.workgroup_size]
        _ENTRY.pack_into(
            pack, _HEADER.size + _ENTRY.size * index, *words, _STALE * entry.artifact.stale
        )
    _HEADER.pack_into(pack, 0, b"SHDRPACK", _VERSION, len(pack), len(entries), _ENTRY.size)
    reader = PurePosixPath(options["path"]).with_name(_READER)
    return {options["path"]: bytes(pack), str(reader): (files(__package__) / _READER).read_bytes()}

"""Put the files that hand-written code includes into its text. A compiler opens no file itself."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

from shaderbuild.diagnostics import Source, decode_text
from shaderbuild.errors import UsageError
from shaderbuild.testing.reading.folders import Folder

_COMMENT = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">\0]+)[">]\s*')
_ONCE = re.compile(r"\s*#\s*pragma\s+once\s*")
_MOST_LINES = 1_000_000


def without_comments(code: str) -> str:
    """Spaces take their place, so that lines and columns stay."""
    return _COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), code)


class Expansion:
    """`origins` has the file and the line, from 1, of each of `lines`.

    A name is looked for beside each file that led to it, the nearest first. One that is not found
    stays in the code, where the compiler reports it unless an `#if` skips it.
    """

    def __init__(self, path: Path, data: bytes, folder: Folder) -> None:
        self.lines: list[str] = []
        self.origins: list[tuple[Source, int]] = []
        self._folder = folder
        self._guards: dict[Path, str] = {}
        self._add([path], data)

    def _add(self, chain: list[Path], data: bytes) -> None:
        shown = self._folder.show(chain[-1])
        source = Source(shown, decode_text(data, "replace"))
        if len(self.lines) > _MOST_LINES:
            raise UsageError(f"with its includes, it has over {_MOST_LINES:,} lines")
        rows, bare = source.text.split("\n"), without_comments(source.text).split("\n")
        guarded = len(chain) > 1 and any(map(_ONCE.fullmatch, bare))
        if guarded:
            guard = self._guards.setdefault(chain[-1], f"SHADERBUILD_ONCE_{len(self._guards)}")
            self._put(f"#ifndef {guard}", source, 1)
            self._put(f"#define {guard}", source, 1)
        for number, (row, words) in enumerate(zip(rows, bare, strict=True), 1):
            named = _INCLUDE.fullmatch(words)
            found = self._find(named[1], chain) if named else None
            if not found and not _ONCE.fullmatch(words):
                self._put(row, source, number)
                continue
            # A comment may end before the directive, or start after it.
            self._put(row[: words.index("#")], source, number)
            # A file that includes itself again has a guard, or could not compile.
            if found and found[0] not in chain:
                self._add([*chain, found[0]], found[1])
            self._put(row[len(words.rstrip()) :], source, number)
        if guarded:
            self._put("#endif", source, len(rows))

    def _put(self, line: str, source: Source, number: int) -> None:
        self.lines.append(line)
        self.origins.append((source, number))

    def _find(self, name: str, chain: list[Path]) -> tuple[Path, bytes] | None:
        for includer in reversed(chain):
            path = includer.parent / name.replace("\\", "/")
            if os.pardir in path.parts:  # After a link, it leads out of the link's target.
                path = path.parent.resolve() / path.name
            with suppress(OSError):
                return path, self._folder.load(path)
        return None

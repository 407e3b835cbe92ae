"""A source with the files that it includes, and a compiler's messages as places in them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from shaderbuild import Diagnostic, ShaderError
from shaderbuild.plugin import Files, ReadRequest, Source
from shaderbuild_compilers.sources.options import check_defines

PRAGMA_ONCE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+once\b", re.MULTILINE)


class Texts:
    """`known` has each file that was asked for, by its name, and None for a miss."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.name = Files.normalised(source.path)
        self.known: dict[str, str | None] = {self.name: source.text}
        self._names: dict[PurePosixPath, str] = {}

    def load(self, files: Files | None, path: str) -> str | None:
        """With no `files`, only what was loaded before."""
        path = path.replace("\\", "/")
        if files:
            name = self._names[PurePosixPath(path)] = files.name_of(path)
            if name not in self.known:
                found = files.source(name, errors="replace")
                self.known[name] = found.text if found else None
        return self.known.get(self.name_of(path))

    def name_of(self, path: str) -> str:
        """As `Files.name_of`, for a path that was loaded."""
        path = path.replace("\\", "/")
        return self._names.get(PurePosixPath(path)) or Files.normalised(path)

    def error(self, message: str) -> ShaderError:
        return ShaderError([Diagnostic("error", message, self.source.path)])

    def diagnostic(
        self, severity: str, message: str, path: str = "", line: int = 0, column: int = 0
    ) -> Diagnostic:
        """`column` counts bytes from 1. With 0, the line's first word is meant."""
        path = self.name_of(path) if path else self.name
        shown = self.source.path if path == self.name else path
        rows = (self.known.get(path) or "").replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not 0 < line <= len(rows):
            return Diagnostic(severity, message, shown, line, max(column, 1) if line else 0)
        row = rows[line - 1]
        start = len(row) - len(row.lstrip())
        if column:
            start = len(row.encode("utf-8", "replace")[: column - 1].decode("utf-8", "ignore"))
        return replace(Source(shown, row).diagnostic(severity, message, start), line=line)


def with_notes(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Each note goes with the message before it."""
    joined: list[Diagnostic] = []
    for each in diagnostics:
        if each.severity == "note" and joined:
            joined[-1] = replace(joined[-1], notes=(*joined[-1].notes, each))
        else:
            joined.append(each)
    return list(dict.fromkeys(joined))


def macros(request: ReadRequest) -> dict[str, str]:
    """True and false are 1 and 0, which `#if` understands."""
    given = {**request.source_options["defines"], **request.defines}
    try:
        check_defines(given)
    except ValueError as error:
        raise ShaderError([Diagnostic("error", f"defines: {error}", request.source.path)]) from None
    return {name: str(int(v) if isinstance(v, bool) else v) for name, v in sorted(given.items())}

"""Collect a source's errors and warnings."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import Diagnostic, ShaderError
from shaderbuild.plugin import Source
from shaderbuild_wgsl.limits import ERRORS


@final
class Invalid(Exception):
    """Abandons a statement or a declaration. With no `message`, the cause was already reported.

    Each note is a message and a position.
    """

    def __init__(
        self, message: str, pos: int, notes: list[tuple[str, int]] | None = None, end: int = -1
    ) -> None:
        super().__init__(message)
        self.message = message
        self.pos = pos
        self.notes = notes
        self.end = end


@final
class Reporter:
    def __init__(self, source: Source) -> None:
        self.source: Final = source
        self.diagnostics: Final[list[Diagnostic]] = []
        self.errors = 0

    def report(
        self,
        severity: str,
        message: str,
        pos: int,
        notes: list[tuple[str, int]] | None = None,
        end: int = -1,
    ) -> None:
        """Record a diagnostic. Raises ShaderError once there are too many errors to be of use."""
        source = self.source
        shown = tuple([source.diagnostic("note", text, at) for text, at in notes or []])
        self.diagnostics.append(source.diagnostic(severity, message, pos, end, shown))
        if severity == "error":
            self.errors += 1
            if self.errors >= ERRORS:
                last = source.diagnostic("note", f"stopped after {ERRORS} errors", -1)
                raise ShaderError([*self.in_order(), last])

    def record(self, error: Invalid) -> None:
        if error.message:
            self.report("error", error.message, error.pos, error.notes, error.end)

    def forget_after(self, count: int) -> None:
        """Keep only the first `count` diagnostics."""
        self.errors -= sum([each.severity == "error" for each in self.diagnostics[count:]])
        del self.diagnostics[count:]

    def in_order(self) -> list[Diagnostic]:
        return sorted(self.diagnostics, key=lambda each: (each.line, each.column))

    def stop_if_failed(self) -> None:
        if self.errors:
            raise ShaderError(self.in_order())

"""What a build says while it runs."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from concurrent.futures import Future
    from typing import Any

    from shaderbuild.builder.result import BuildResult


class Progress:
    """Hears of a build's steps, and does nothing. The command line has one that shows them."""

    def check(self) -> None:
        """Called a few times a second. Raising from here ends the build, or the watch."""

    def began(self) -> None:
        """A build begins."""

    def waiting(self) -> None:
        """Another process holds the output folder."""

    def started(self, total: int) -> None:
        """This many sources need a translation or a compile."""

    def queued(self, kind: str, name: str, future: Future[Any], workers: int) -> None:
        """A "translate" or a "compile" job was given to a pool of so many workers."""

    def finished(self, source: str, failed: bool) -> None:
        """One of those sources is done."""

    def built(self, result: BuildResult) -> None:
        """The manifest is in place and the hooks have run. Only private records are left."""

    def trouble(self, severity: str, message: str) -> None:
        """Something went wrong, and `watch` goes on."""

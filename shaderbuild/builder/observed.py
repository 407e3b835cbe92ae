"""What a build saw of files, globs and the environment, and whether that still holds.

A file is known by the SHA-256 of its content. Its stamp (size, both times and inode) only saves
reading it again, and a recent stamp is not trusted: a second write within the same tick of the
file system's clock would leave it the same.
"""

from __future__ import annotations

import os
import time

from shaderbuild.builder import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any

UNREADABLE = ""
"""The digest of a file that is missing or cannot be read."""

UNSETTLED = "!"
"""Equals no digest. It stands for a file that a build saw with two contents."""

_UNTRUSTED, _MISSING, _UNREACHABLE = 0, 1, 3
_BARRED = -1
"""Kept for a file that could not be read. No `hash` is -1, so it is always tried again."""
_UNREAD = "?"
_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 10
_COARSE_TICK = 3 * _SECOND


def digest_of(data: bytes) -> str:
    from hashlib import sha256  # Slow to load, and a build with nothing to do needs none.

    return sha256(data).hexdigest()


def is_recent(path: str, moment: int) -> bool:
    """Whether a file's stamp might hide a write made after `moment`, a `time.time_ns()`."""
    try:
        status = os.stat(path)
    except OSError:
        return False
    is_coarse = status.st_mtime_ns % _SECOND == 0 and status.st_ctime_ns % _SECOND == 0
    tick = _COARSE_TICK if is_coarse else _FINE_TICK
    return max(status.st_mtime_ns, status.st_ctime_ns) > moment - tick


def is_barred(path: str) -> bool:
    """Of a path that could not be read: whether that is an error, not just the lack of a file."""
    return _stamp(path) != _MISSING and not os.path.isdir(path)


def _stamp(path: str) -> int:
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return _MISSING
    except OSError:
        return _UNREACHABLE
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


class Observed:
    """Paths are absolute. `hints`, where taken, are the only paths that may have changed."""

    def __init__(self, data: dict[str, Any] | None = None) -> None:
        self.files: dict[str, list[Any]] = data["files"] if data else {}
        """`[stamp, digest]` by path."""
        self.globs: list[list[Any]] = data["globs"] if data else []
        """`[folder, pattern, skipped, matches]`."""
        self.variables: dict[str, str | None] = data["variables"] if data else {}
        self.remembered: dict[str, list[Any]] = {}
        """An earlier build's `files`, which save reading those that are asked for again."""
        self.restamped = False
        """Whether a check had to read a file, and the next one would not."""

    def to_json(self) -> dict[str, Any]:
        return {"files": self.files, "globs": self.globs, "variables": self.variables}

    def read(self, path: str) -> bytes:
        """A file's content, which is then what is known of it. Raises OSError."""
        self.files[path], content = _read(path)
        if isinstance(content, OSError):
            raise content
        return content

    def digest(self, path: str) -> str:
        known = self.files.get(path) or self.remembered.pop(path, None)
        stamp = _stamp(path)
        if known is None or known[0] != stamp or known[1] == _UNREAD:
            known = [_MISSING, UNREADABLE] if stamp == _MISSING else _read(path)[0]
        self.files[path] = known
        digest: str = known[1]
        return digest

    def holds(self, path: str, digest: str) -> bool:
        """Whether a file has this content. If not, it counts as changed until it has."""
        if self.digest(path) == digest:
            return True
        self.wrote(path, digest)
        return False

    def wrote(self, path: str, digest: str) -> None:
        self.files[path] = [_UNTRUSTED, digest]

    def pin(self, path: str) -> None:
        """Know a large file by its stamp alone."""
        self.files[path] = [_stamp(path), _UNREAD]

    def variable(self, name: str) -> None:
        self.variables[name] = os.environ.get(name)

    def glob(self, folder: str, pattern: str, skipped: Collection[str] = ()) -> list[str]:
        matches = globs.expand(folder, pattern, skipped)
        self.globs.append([folder, pattern, list(skipped), matches])
        return matches

    def keep_only(self, paths: Collection[str]) -> None:
        for path in self.files.keys() - paths:
            del self.files[path]

    def changed_files(self, hints: Collection[str] | None = None) -> set[str]:
        """The files whose content is no longer what was seen. They stay so until seen again."""
        changed = set()
        for path in self.files if hints is None else self.files.keys() & hints:
            known = self.files[path]
            if known[0] == _stamp(path):
                continue
            if known[1] == _UNREAD or (now := _read(path)[0])[1] != known[1]:
                changed.add(path)
            elif {known[0], now[0]} == {_MISSING, _BARRED}:
                changed.add(path)
            elif now[0] not in (_UNTRUSTED, known[0]):
                known[0] = now[0]
                self.restamped = True
        return changed

    def changed_globs(self, hints: Collection[str] | None = None) -> bool:
        new = [path for path in hints or () if path not in self.files or not os.path.isfile(path)]
        return any(
            globs.expand(folder, pattern, skipped) != matches
            for folder, pattern, skipped, matches in self.globs
            if hints is None or any(globs.may_match(pattern, path) for path in new)
        )

    def changed(self, hints: Collection[str] | None = None) -> bool:
        return (
            any(os.environ.get(name) != value for name, value in self.variables.items())
            or bool(self.changed_files(hints))
            or self.changed_globs(hints)
        )


def _read(path: str) -> tuple[list[Any], bytes | OSError]:
    # The stamp comes first, so that a write during the read shows as a change next time.
    moment = time.time_ns()
    stamp = _stamp(path)
    if is_recent(path, moment):
        stamp = _UNTRUSTED
    try:
        with open(path, "rb", buffering=0) as file:
            content = file.read()
    except OSError as error:
        return [_MISSING if stamp == _MISSING else _BARRED, UNREADABLE], error
    return [stamp, digest_of(content)], content

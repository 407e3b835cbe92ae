"""Find the files that a glob names, alike on every system.

`glob` and `pathlib` would not do: neither can leave out a folder, and each either never follows a
link or follows a loop of them.
"""

from __future__ import annotations

import os
import re
from fnmatch import translate
from functools import lru_cache

from shaderbuild.builder.output.folder import OBJECTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

_STORED = re.compile(r"[0-9a-f]{64}(\..*)?")
_WILDCARD = re.compile(r"[*?[]")


def split(folder: str, pattern: str) -> tuple[str, list[str]]:
    """The absolute path that a glob starts at, and its parts from the first wildcard on."""
    parts = os.path.normpath(os.path.expanduser(pattern)).split(os.sep)
    count = next((n for n, part in enumerate(parts) if _WILDCARD.search(part)), len(parts))
    start = os.sep.join([*parts[:count], ""])
    rest = parts[count:]
    return os.path.normpath(os.path.join(folder, start)), rest + ["*"] * (rest[-1:] == ["**"])


def expand(folder: str, pattern: str, skipped: Collection[str] = ()) -> list[str]:
    """The files that `search` finds."""
    return [name for name in search(folder, pattern, skipped) if not name.endswith("/")]


def search(folder: str, pattern: str, skipped: Collection[str] = ()) -> list[str]:
    """The matching files and broken links, sorted, as paths from `folder` with `/`.

    A name that ends with `/` is a folder that cannot be searched, or a broken link that may have
    led to one. No wildcard matches a leading dot or a stored object, or enters a `skipped` folder.
    """
    start, parts = split(folder, pattern)
    prefix = relative(start, folder)
    if not parts:
        return [prefix] if os.path.isfile(start) else []
    steps = [None if part == "**" else _matcher(part) for part in parts]
    last = len(steps) - 1
    avoided = {os.path.realpath(each) for each in skipped}
    stores = {os.path.join(each, OBJECTS) for each in avoided}
    found: list[str] = []
    pending = [("" if prefix == "." else prefix + "/", {0}, [os.path.realpath(start)])]
    while pending:
        prefix, places, trail = pending.pop()
        places = _past_stars(steps, places)
        final = steps[last] if last in places else None
        try:
            entries = list(os.scandir(trail[-1]))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            found.append(prefix or "./")
            continue
        if trail[-1] in stores:
            entries = [each for each in entries if not _STORED.fullmatch(each.name)]
        for entry in entries:
            name = entry.name
            kind = _kind(entry)
            if kind in ("file", "broken") and final and final(name):
                found.append(prefix + name)
            elif kind == "broken" and _advance(steps, places, name):
                found.append(f"{prefix}{name}/")
            elif kind == "folder" and (inner := _advance(steps, places, name)):
                real = os.path.realpath(entry.path) if entry.is_symlink() else entry.path
                if real not in avoided and not any(is_within(each, real) for each in trail):
                    pending.append((f"{prefix}{name}/", inner, [*trail, real]))
    return sorted(found)


def matches(folder: str, pattern: str, name: str) -> bool:
    """Whether `expand` would find the file `name`, with no look at the disk."""
    start, parts = split(folder, pattern)
    path = absolute(name, folder)
    if not parts or path == start or not is_within(path, start):
        return not parts and path == start
    steps = [None if part == "**" else _matcher(part) for part in parts]
    *folders, file = relative(path, start).split("/")
    places = _past_stars(steps, {0})
    for each in folders:
        places = _past_stars(steps, _advance(steps, places, each))
    return len(steps) - 1 in places and bool(steps[-1] and steps[-1](file))


def may_match(pattern: str, path: str) -> bool:
    """Whether a file's own name fits a glob, wherever the file lies."""
    return bool(_matcher(pattern.rpartition("/")[2])(os.path.basename(path)))


def relative(path: str, folder: str) -> str:
    """A path from `folder`, with `/`."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # Another drive.
        return path.replace(os.sep, "/")


def absolute(name: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, name))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


@lru_cache(maxsize=256)
def _matcher(part: str) -> Callable[[str], object]:
    visible = "" if part.startswith(".") else r"(?!\.)"
    # A name with brackets in it also matches itself.
    itself = rf"{re.escape(part)}\Z|" if "[" in part else ""
    return re.compile(itself + visible + translate(part)).match


def _past_stars(steps: list[Callable[[str], object] | None], places: set[int]) -> set[int]:
    """`**` may stand for no folder at all."""
    for place in range(len(steps) - 1):
        if place in places and steps[place] is None:
            places.add(place + 1)
    return places


def _advance(steps: list[Callable[[str], object] | None], places: set[int], name: str) -> set[int]:
    """The places in the glob that hold inside the folder `name`."""
    inner = set()
    for place in places:
        step = steps[place]
        if step is None:
            if not name.startswith(".") and name != "__pycache__":
                inner.add(place)
        elif place < len(steps) - 1 and step(name):
            inner.add(place + 1)
    return inner


def _kind(entry: os.DirEntry[str]) -> str:
    """A pipe or a device is neither a file nor a folder: reading one might never end."""
    try:
        if entry.is_file():
            return "file"
        if entry.is_dir():
            return "folder"
        return "other" if os.path.exists(entry.path) else "broken"
    except OSError:
        return "broken"

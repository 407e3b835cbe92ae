"""The syntax trees of recent files, so that a file is parsed once for all its variants.

Linking only reads a tree. Lowering writes to one, and is given the linker's copy.
"""

from __future__ import annotations

from threading import Lock
from typing import Final

from shaderbuild.plugin import Source
from shaderbuild_wgsl.reader.parsing.declarations import parse
from shaderbuild_wgsl.reader.reporting import Reporter
from shaderbuild_wgsl.reader.syntax import Unit

_MOST_CHARACTERS: Final = 2 << 20
"""The text that is remembered. A tree takes about fifty times the memory of its text."""

_lock: Final = Lock()
_trees: Final[dict[str, Unit]] = {}


def parsed(source: Source) -> Unit:
    """The tree of an imported module. Raises ShaderError."""
    unit = recall(source.text)
    if unit is None:
        reporter = Reporter(source)
        unit = parse(reporter, True)
        reporter.stop_if_failed()
        remember(source.text, unit)
    return unit


def recall(text: str) -> Unit | None:
    with _lock:
        unit = _trees.pop(text, None)
        if unit is not None:
            _trees[text] = unit
        return unit


def remember(text: str, unit: Unit) -> None:
    with _lock:
        _trees[text] = unit
        total = sum([len(each) for each in _trees])
        for oldest in list(_trees)[:-1]:
            if total <= _MOST_CHARACTERS:
                break
            total -= len(oldest)
            del _trees[oldest]

"""The user's own modules that a local plugin imports, which are a part of its code."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path


def local_imports(plugin: Path) -> dict[str, Path]:
    """Each one's file or package, by name. They lie beside it, or on `sys.path` and not installed.

    It reads the `import` statements, so it also finds those that run late, in a function.
    """
    found: dict[str, Path] = {}
    waiting = [plugin]
    while waiting:
        for name in sorted(set(_imported_names(waiting.pop())) - found.keys()):
            if name in sys.stdlib_module_names or name.partition("_")[0] == "shaderbuild":
                continue
            folders = chain([plugin.parent], filter(_is_users_own, map(Path, sys.path)))
            places = (folder / each for folder in folders for each in (f"{name}.py", name))
            if path := next(filter(Path.exists, places), None):
                found[name] = path
                waiting.append(path)
    return found


def _is_users_own(folder: Path) -> bool:
    is_pythons = any(map(folder.is_relative_to, (sys.prefix, sys.base_prefix)))
    return folder.is_absolute() and not is_pythons and not any(folder.glob("*.dist-info"))


def _imported_names(code: Path) -> Iterator[str]:
    for file in code.rglob("*.py") if code.is_dir() else [code]:
        with suppress(OSError, SyntaxError, ValueError):  # Loading it will report that.
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (each.name.partition(".")[0] for each in node.names)
                elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    yield node.module.partition(".")[0]

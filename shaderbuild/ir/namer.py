"""The one place where printed names are chosen."""

from __future__ import annotations

import re
from collections.abc import Set
from typing import Final, final

_FOREIGN: Final = re.compile(r"[^A-Za-z0-9_]")
_UNDERSCORES: Final = re.compile(r"__+")


@final
class Namer:
    """Gives each symbol, function or struct an ASCII name, as near to its hint, `wish`, as it can.

    No name is one of `keywords`, starts with one of `prefixes`, holds `__`, or hides another name
    that is in scope. Name every global thing before the locals that could take its name. What is
    named between `open_scope` and `close_scope` frees its name afterwards. A struct's members take
    a Namer of their own.
    """

    def __init__(self, keywords: Set[str], prefixes: tuple[str, ...] = ()) -> None:
        self._keywords = keywords
        self._prefixes = prefixes
        self._names: dict[object, str] = {}
        self._taken: dict[str, bool] = {}
        """Each name in use, and whether it is a global one."""
        self._suffixes: dict[str, int] = {}
        self._global_suffixes: dict[str, int] = {}
        self._scopes: list[list[str]] = []

    def name(self, thing: object, wish: str) -> str:
        """The name of `thing`, which is chosen on the first call."""
        name = self._names.get(thing)
        if name is None:
            name = self._names[thing] = self.fresh(wish)
        return name

    def global_name(self, thing: object, wish: str) -> str:
        """As `name`, for a global thing that is first met inside a scope. It outlives the scope."""
        name = self._names.get(thing)
        if name is None:
            name = self.name(thing, wish)
            if self._scopes:
                self._taken[self._scopes[-1].pop()] = True
        return name

    def fresh(self, wish: str) -> str:
        stem = self._spell(wish)
        name = stem
        if name in self._taken or name in self._keywords:
            stem = stem.rstrip("_") or "v"
            number = self._suffixes.get(stem) or self._last_global_suffix(stem)
            while name in self._taken or name in self._keywords:
                number += 1
                name = f"{stem}_{number}"
            self._suffixes[stem] = number
        self._taken[name] = not self._scopes
        if self._scopes:
            self._scopes[-1].append(name)
        return name

    def open_scope(self) -> None:
        self._scopes.append([])

    def close_scope(self) -> None:
        for name in self._scopes.pop():
            del self._taken[name]
        if not self._scopes:
            self._suffixes.clear()

    def _last_global_suffix(self, stem: str) -> int:
        """Each function counts afresh, but none passes the same global names again."""
        number = self._global_suffixes.get(stem, 0)
        while self._taken.get(f"{stem}_{number + 1}", False):
            number += 1
        self._global_suffixes[stem] = number
        return number

    def _spell(self, wish: str) -> str:
        if not (wish.isascii() and wish.isidentifier()):
            wish = _FOREIGN.sub(_escape, wish)
            wish = wish if wish.isidentifier() else "v" + wish
        if "__" in wish:
            wish = _UNDERSCORES.sub("_", wish.lstrip("_")) or "v"
            wish = wish if wish.isidentifier() else "v" + wish
        return (
            "v_" + wish.lstrip("_") if self._prefixes and wish.startswith(self._prefixes) else wish
        )


def _escape(match: re.Match[str]) -> str:
    char = match.group()
    return "_" if char.isascii() else f"u{ord(char):04x}"

"""Check one value of the config. Each function raises a UsageError that names the value's key."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from shaderbuild.errors import UsageError, suggest

_CONTROL = re.compile("[\x00-\x1f]")


def as_table(value: object, key: str, known: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise wrong(key, "a table", value)
    for name in value:
        if known is not None and name not in known:
            raise UsageError(f"unknown key '{key}{'.' if key else ''}{name}'{suggest(name, known)}")
    return value


def as_list(value: object, key: str) -> list[object]:
    if isinstance(value, str):
        return [value]
    if not isinstance(value, list):
        raise wrong(key, "a list of strings", value)
    return value


def as_path(value: object, key: str) -> str:
    if not isinstance(value, str) or not value:
        raise wrong(key, "a path", value)
    if _CONTROL.search(value):
        raise UsageError(f"'{key}' has a control character in {value!r}; write paths with /")
    return value.replace("\\", "/")


def wrong(key: str, wanted: str, value: object) -> UsageError:
    shown = {dict: "a table", list: "a list", bool: str(value).lower()}.get(type(value))
    return UsageError(f"'{key}' must be {wanted}, not {shown or repr(value)}")


def source_globs(table: dict[str, Any], section: str) -> tuple[str, ...]:
    key = f"{section}.sources"
    globs = as_list(table.get("sources", []), key)
    if not globs:
        raise UsageError(f"'{key}' is missing; for example, sources = [\"shaders/**/*.wgsl\"]")
    return tuple(dict.fromkeys(as_path(each, key) for each in globs))

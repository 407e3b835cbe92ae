"""Register a function without importing it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any


def lazy(module: str, function: str = "run") -> Callable[..., Any]:
    """A stand-in that imports `module`, by its full name, when it is first called.

    Hooks run at the start of every process, and most processes never use most of the parts.
    """
    return partial(_call, module, function)


def _call(module: str, function: str, *arguments: Any) -> Any:
    return _find(module, function)(*arguments)


@cache
def _find(module: str, function: str) -> Any:
    return getattr(import_module(module), function)

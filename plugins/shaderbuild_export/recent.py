"""Keep what the last export made, so that a save in `watch` costs only what it changed."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


class Recent(Generic[_Key, _Value]):
    """A key must decide its value. Only the keys of the last call are kept."""

    def __init__(self) -> None:
        self._kept: dict[_Key, _Value] = {}

    def of(self, keys: Iterable[_Key], make: Callable[[_Key], _Value]) -> dict[_Key, _Value]:
        old = self._kept
        self._kept = new = {
            key: old[key] if key in old else make(key) for key in dict.fromkeys(keys)
        }
        return new

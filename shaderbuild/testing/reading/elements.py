"""Arrays of resources. Each element is a resource of its own, called `NAME[0]`, `NAME[1]`, ..."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from shaderbuild.tables import Table

ELEMENT_LIMIT = 1 << 16

_ELEMENT = re.compile(r"(.+)\[([0-9]{1,9})\]", re.DOTALL)
_INDEX = re.compile("[0-9]{1,9}")


def element_name(array: str, index: int) -> str:
    return f"{array}[{index}]"


def array_of(name: str) -> str:
    """The array that has an element of this name, or else the name."""
    return found[1] if (found := _ELEMENT.fullmatch(name)) else name


def reach(array: str, names: Iterable[str]) -> int:
    """The length that an array needs for those of `names` that are its elements."""
    matches = filter(None, map(_ELEMENT.fullmatch, names))
    return max((int(each[2]) + 1 for each in matches if each[1] == array), default=0)


class ElementTable(Table):
    """A table by resource, in which an array's value can be spread over its elements.

    That value is a list, a table by index, or one value for all. An element's own key outranks it.
    """

    def __init__(self, table: Table) -> None:
        self.data: dict[str, Any]
        super().__init__(dict(table.data), table.prefix)
        self.shared: dict[str, Any] = {}
        """By array, the one value for all of its elements."""

    def spread(self, array: str) -> None:
        """Call `fill` next, once the array's length is known."""
        if array not in self.data:
            return
        value = self.data.pop(array)
        parts: Iterable[tuple[int, Any]] = ()
        if isinstance(value, list | np.ndarray):
            parts = enumerate(value)
        elif isinstance(value, Mapping) and any(_INDEX.fullmatch(str(key)) for key in value):
            for key in value:
                if not _INDEX.fullmatch(str(key)):
                    raise self.error(
                        array, f"it gives elements by index, and '{key}' is not an index"
                    )
            parts = ((int(key), each) for key, each in value.items())
        else:
            self.shared[array] = value
        for index, each in parts:
            self.data.setdefault(element_name(array, index), each)

    def fill(self, array: str, length: int) -> None:
        for index in range(length) if array in self.shared else ():
            self.data.setdefault(element_name(array, index), self.shared[array])

"""The elements of an array of resources, each as a binding that gets inputs of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from shaderbuild.testing.reading.elements import ELEMENT_LIMIT, element_name

Binding = Mapping[str, Any]

_FILLED = 32
"""The length of an unbounded array. The rest of a longer one that is only read holds zeros."""


def with_elements(bindings: Sequence[Binding]) -> list[Binding]:
    found = []
    for each in bindings:
        if "count" not in each:
            found.append(each)
            continue
        most = _FILLED if each["access"] == "read" else ELEMENT_LIMIT
        length = min(each["count"] or _FILLED, most)
        found += [{**each, "name": element_name(each["name"], n)} for n in range(length)]
    return found

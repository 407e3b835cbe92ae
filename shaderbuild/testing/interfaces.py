"""A stage's inputs and outputs as a test sees them: a scalar or a vector at each location.

Outside WGSL, one may be a block, a struct, an array or a matrix. Its parts are then named as in
`block.member`, `array[0]` and `matrix[0]`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from shaderbuild.errors import UsageError
from shaderbuild.testing.values import Layout

Entry = Mapping[str, Any]

_QUALIFIERS = ("interpolation", "sampling", "component", "blend_src", "builtin")
_USUAL_SCALARS = ("f32", "f16", "i32", "u32")


def flattened(reflection: Entry) -> dict[str, Any]:
    flat = dict(reflection)
    for key in ("inputs", "outputs"):
        flat[key] = []
        for each in reflection[key]:
            if "builtin" in each or "per_vertex" in each or _is_leaf(each["type"]):
                flat[key].append(each)
            else:
                _add_parts(each, each.get("location", 0), reflection["structs"], flat[key])
    return flat


def located(entries: Iterable[Entry]) -> list[Entry]:
    """Those with a location, which a test is to give or take. Raises UsageError if it cannot."""
    found = [each for each in entries if "location" in each]
    for each in found:
        if each.get("component"):
            raise UsageError(f"a test cannot reach '{each['name']}', which shares its location")
        if "per_vertex" in each or each["type"]["scalar"] not in _USUAL_SCALARS:
            raise UsageError(
                f"a test cannot reach '{each['name']}', of type {each['type']['name']}"
            )
    return found


def _is_leaf(type: Entry) -> bool:
    return type["kind"] in ("scalar", "vector")


def _add_parts(whole: Entry, location: int, structs: Entry, parts: list[Entry]) -> int:
    """Returns the next free location."""
    name, type = whole["name"], whole["type"]
    qualifiers = {key: whole[key] for key in _QUALIFIERS if key in whole}
    if "builtin" in whole:
        parts.append({"name": name, "type": type, **qualifiers})
    elif _is_leaf(type):
        parts.append({"name": name, "type": type, "location": location, **qualifiers})
        location += 1 + (type["size"] > 16)
    elif type["kind"] == "struct":
        for member in structs[type["name"]]["members"]:
            part = {**qualifiers, **member, "name": f"{name}.{member['name']}"}
            location = _add_parts(part, member.get("location", location), structs, parts)
    else:
        count, _, element = Layout(type, structs).sequence(type)
        for index in range(count):
            part = {**qualifiers, "name": f"{name}[{index}]", "type": element}
            location = _add_parts(part, location, structs, parts)
    return location

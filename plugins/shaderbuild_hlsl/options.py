"""The options of the HLSL back end and of its transforms."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from shaderbuild.plugin import Option, suggest

PIXEL_LOCAL_FORMATS = {"r32uint": "u32", "r32sint": "i32", "r32float": "f32"}

# D3D12 keeps the spaces from 0xFFFFFFF0 up for the system, and DXC reads a register as an int.
_HIGHEST = 0x7FFFFFFF


def _table(value: Any, what: str, needed: Collection[str], optional: Collection[str] = ()) -> None:
    """Check a table's keys, and the numbers among its values."""
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be a table, not {value!r}")
    for key, each in value.items():
        if key not in needed and key not in optional:
            hint = suggest(str(key), [*needed, *optional])
            raise ValueError(f"{what} has the unknown key '{key}'{hint}")
        if key in ("group", "binding", "space", "register"):
            if type(each) is not int or not 0 <= each <= _HIGHEST:
                raise ValueError(f"'{key}' must be an integer from 0 to {_HIGHEST}, not {each!r}")
    for key in needed:
        if key not in value:
            raise ValueError(f"{what} needs the key '{key}'")


def _place(value: Any) -> Any:
    _table(value, "the table", ("space", "register"))
    return value


def _bindings(value: Any) -> Any:
    seen = set()
    for entry in value:
        by_name = isinstance(entry, dict) and "name" in entry
        source = ("name",) if by_name else ("group", "binding")
        _table(entry, "each entry", (*source, "space", "register"))
        if by_name and not isinstance(entry["name"], str):
            raise ValueError(f"'name' must be a string, not {entry['name']!r}")
        key = ", ".join(f"{each} = {entry[each]!r}" for each in source)
        if key in seen:
            raise ValueError(f"two entries have {key}")
        seen.add(key)
    return value


def _pixel_local(value: Any) -> Any:
    _table(value, "the table", (), ("space", "members"))
    members = value.get("members", {})
    if not isinstance(members, dict):
        raise ValueError(f"'members' must be a table, not {members!r}")
    for name, member in members.items():
        _table(member, f"member '{name}'", ("register",), ("format",))
        format = member.get("format", "r32uint")
        if not isinstance(format, str) or format not in PIXEL_LOCAL_FORMATS:
            hint = suggest(str(format), PIXEL_LOCAL_FORMATS)
            raise ValueError(f"member '{name}' has the unknown format {format!r}{hint}")
    return value


def _hidden_cbuffer(name: str, holds: str) -> Option:
    help = f"`{{space, register}}` of the cbuffer that holds {holds}. By default, a free one."
    return Option(name, None, help, kinds=(dict,), parse=_place)


HLSL_VERSION = Option("hlsl_version", 2021, "The language version.", choices=(2018, 2021))
LINE_DIRECTIVES = Option("line_directives", False, "Add `#line`s that lead to the source.")
VULKAN = Option("vulkan", False, "Write HLSL for DXC's SPIR-V path, with `[[vk::...]]` attributes.")
TYPED_CBUFFERS = Option(
    "typed_cbuffers", False, "Declare uniform buffers with their types, where the layout allows."
)
BINDINGS = Option(
    "bindings",
    [],
    "Resources to move: `{group, binding, space, register}` or `{name, space, register}` each.",
    parse=_bindings,
)
IMMEDIATES = _hidden_cbuffer("immediates", "the immediate data")
NUM_WORKGROUPS = _hidden_cbuffer("num_workgroups", "the size of the dispatch")
FIRST_INDEX = _hidden_cbuffer("first_index", "the first vertex and the first instance")
DRAW_INDEX = _hidden_cbuffer("draw_index", "the number of the draw")
PIXEL_LOCAL = Option(
    "pixel_local",
    {},
    "Pixel-local storage's views: `{space, members = {NAME = {register, format}}}`.",
    parse=_pixel_local,
)

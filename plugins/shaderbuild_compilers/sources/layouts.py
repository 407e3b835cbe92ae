"""Hold the layouts that SPIR-V gives a reflection to those of the DXIL.

DXC's two code generators each lay buffers out, and do not always agree.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from shaderbuild import Diagnostic, ShaderError

_BUFFER = re.compile(
    r"^; (cbuffer|tbuffer|Resource bind info for) ([^\s\[]+)\S*\n; \{\n(.*?)^; \}",
    re.MULTILINE | re.DOTALL,
)
_MEMBER = re.compile(r"^; +[^} ].*; Offset: *(\d+)", re.MULTILINE)
_ELEMENT = re.compile(r"\$Element;.* Size: *(\d+)")

Layouts = dict[str, set[int] | int]
"""By name: where a cbuffer's members that are not structs start, or a buffer's stride."""


def read_layouts(disassembly: str) -> Layouts:
    layouts: Layouts = {}
    for kind, name, body in _BUFFER.findall(disassembly.partition("\ntarget datalayout")[0]):
        if kind.endswith("buffer") and (offsets := _MEMBER.findall(body)):
            layouts[name] = set(map(int, offsets))
        elif element := _ELEMENT.search(body):
            layouts[name] = int(element[1])
    return layouts


def verify_layouts(path: str, layouts: Layouts, reflection: Mapping[str, Any]) -> None:
    structs = reflection["structs"]

    def starts(type: Mapping[str, Any], offset: int) -> Iterator[int]:
        if type["kind"] == "array":
            yield from starts(type["element"], offset)
        elif type["kind"] == "struct":
            for member in structs[type["name"]]["members"]:
                yield from starts(member["type"], offset + member["offset"])
        else:
            yield offset

    for each in filter(None, (*reflection["bindings"], reflection["immediates"])):
        wanted, type = layouts.get(each["name"]), each["type"]
        if wanted is None or type["kind"] != "struct":
            continue
        stride = structs[type["name"]]["members"][0]["type"].get("stride")
        if wanted != (stride if isinstance(wanted, int) else set(starts(type, 0))):
            message = (
                f"'{reflection['entry_point']}' can have no reflection, since DXC lays "
                f"'{each['name']}' out in one way for DXIL and in another for SPIR-V; give it "
                "members of plain 32-bit types, with explicit padding"
            )
            raise ShaderError([Diagnostic("error", message, path)])

"""HLSL's registers: as the DXIL has them, for its reflection, and as bindings elsewhere."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from shaderbuild import Diagnostic, ShaderError
from shaderbuild_compilers.sources.texts import Texts

Registers = dict[str, dict[str, Any]]
"""By a resource's name: its class, register and space."""

_ROW = re.compile(
    r"^; (\S+) .* (?:CB|S|T|U)\d+ *(cb|s|t|u)(\d+)(?:,space(\d+))?(?: +\d+| *unbounded)$",
    re.MULTILINE,
)


def read_registers(disassembly: str) -> Registers:
    """From DXC's table of the resources that are left after optimisation."""
    table = disassembly.partition("; Resource Bindings:")[2].partition("\ntarget datalayout")[0]
    return {
        name: {"class": kind[-1], "register": int(register), "space": int(space or 0)}
        for name, kind, register, space in _ROW.findall(table)
    }


def refuse_moves(texts: Texts, registers: Registers, options: Mapping[str, Any]) -> None:
    """A move by group and binding is for the sources that have those."""
    cause = "HLSL goes to DXC untranslated and keeps its registers, so the target's option"
    for move in options.get("bindings", ()):
        found = registers.get(move.get("name", ""))
        if found and (found["space"], found["register"]) != (move["space"], move["register"]):
            raise texts.error(f"{cause} 'bindings' cannot move '{move['name']}'")


def refuse_shared_bindings(path: str, reflection: Mapping[str, Any]) -> None:
    owners: dict[tuple[int, int], str] = {}
    for each in reflection["bindings"]:
        owner = owners.setdefault((each["group"], each["binding"]), each["name"])
        if owner != each["name"]:
            message = (
                f"'{owner}' and '{each['name']}' would both be at binding {each['binding']} of "
                f"group {each['group']}; part them with the source option 'register_shifts'"
            )
            raise ShaderError([Diagnostic("error", message, path)])


def amend(
    path: str, registers: Registers, requirements: dict[str, Any], reflection: dict[str, Any]
) -> None:
    """List the DXIL's resources and no others, each with its register."""
    bindings = [each for each in reflection["bindings"] if each["name"] in registers]
    for binding in bindings:
        binding["target"] = registers[binding["name"]]
    unknown = registers.keys() - {each["name"] for each in bindings}
    if (immediates := reflection["immediates"]) and immediates["name"] in unknown:
        unknown.remove(immediates["name"])
        hidden = {"name": "immediates", "kind": "uniform_buffer", "access": "read"}
        more = {"size": immediates["type"]["size"], "target": registers[immediates["name"]]}
        reflection["hidden"].append(hidden | more)
    if unknown or len(registers) != len(requirements["untranslated"]["resources"]):
        what = f"the resource '{min(unknown)}'" if unknown else "one of the DXIL's resources"
        message = (
            f"'{reflection['entry_point']}' can have no reflection, since {what} is not a "
            "variable of that name in its SPIR-V; keep [[vk::...]] inside #ifdef __spirv__"
        )
        raise ShaderError([Diagnostic("error", message, path)])
    reflection["bindings"], reflection["requirements"] = bindings, requirements

"""What cannot be done with HLSL's registers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from shaderbuild import Diagnostic, ShaderError
from shaderbuild_compilers.sources.texts import Texts


def refuse_moves(texts: Texts, reflection: Mapping[str, Any], options: Mapping[str, Any]) -> None:
    """A move by group and binding is for the sources that have those."""
    cause = "HLSL goes to DXC untranslated and keeps its registers, so the target's option"
    registers = {each["name"]: each["target"] for each in reflection["bindings"]}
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

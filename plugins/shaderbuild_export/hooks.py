"""What this plugin registers."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import Any

from shaderbuild import hookimpl
from shaderbuild.plugin import Exporter, Option, lazy


@hookimpl
def shaderbuild_exporters() -> list[Exporter]:
    targets = Option("targets", [], "The targets to export. By default, all.", parse=_names)
    embed = Option("embed", False, "Hold each artifact's bytes, and not only its path.")
    prefix = Option("prefix", "shaders", "What every name starts with.", parse=_identifier)
    c, rust, pack = (lazy(f"{__package__}.{name}", "export") for name in ("c", "rust", "pack"))
    return [
        Exporter("c", c, options=[_path("shaders.h"), targets, embed, prefix]),
        Exporter("rust", rust, options=[_path("shaders.rs"), targets, embed]),
        Exporter("pack", pack, options=[_path("shaders.pack"), targets]),
    ]


def _path(default: str) -> Option:
    return Option("path", default, "The file, from the output folder.", parse=_inside)


def _inside(path: str) -> str:
    parts = PurePosixPath(path).parts
    if not parts or parts[0] == "/" or ".." in parts or re.search(r"[\\:\0]", path):
        raise ValueError(f"{path!r} is not a file in the output folder; write '/' between folders")
    if parts[0].lower() in ("manifest.json", "objects", ".shaderbuild"):
        raise ValueError(f"'{parts[0]}' is the builder's own; choose another path")
    if parts[-1] == "shaderbuild_pack.h":
        raise ValueError(f"'{parts[-1]}' is the name of the pack's reader; choose another")
    return str(PurePosixPath(path))


def _identifier(text: str) -> str:
    if not re.fullmatch("[A-Za-z](_?[A-Za-z0-9])*", text):
        raise ValueError(f"{text!r} is not a name that C allows")
    return text


def _names(names: list[Any]) -> list[Any]:
    if not all(isinstance(name, str) for name in names):
        raise ValueError("expected a list of the targets' names")
    return names

"""The artifacts to export, each with its reflection and the key of its variant."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from shaderbuild import UsageError
from shaderbuild.plugin import suggest

if TYPE_CHECKING:
    from shaderbuild import Artifact, BuildResult

TEXT_FIELDS = ("source", "entry_point", "target", "variant", "stage", "format", "function", "hash")


@dataclass(frozen=True)
class Entry:
    artifact: Artifact
    reflection: dict[str, Any]

    def text(self, field: str) -> str:
        """One of TEXT_FIELDS, or "path"."""
        if field == "variant":
            return variant_key(self.artifact.variant)
        return str(getattr(self.artifact, field))

    @property
    def workgroup_size(self) -> list[int]:
        """Zero where there is none, or where it waits for an override."""
        return [size or 0 for size in self.reflection.get("workgroup_size") or [0, 0, 0]]


def variant_key(variant: Mapping[str, object]) -> str:
    """Such as `LIGHTS=4,SHADOWS=true`."""

    def spelled(value: object) -> str:
        text = value if isinstance(value, str) else json.dumps(value)
        return text.replace("%", "%25").replace(",", "%2C").replace("\0", "%00")

    return ",".join(f"{name}={spelled(variant[name])}" for name in sorted(variant))


def entries_of(result: BuildResult, targets: list[str]) -> list[Entry]:
    @cache
    def reflection(path: str) -> Any:
        return json.loads((result.output / path).read_bytes())

    built = {artifact.target for artifact in result.artifacts}
    for name in targets if built and result.ok else ():
        if name not in built:
            raise UsageError(f"an export names the unknown target '{name}'{suggest(name, built)}")
    return [
        Entry(artifact, reflection(artifact.reflection))
        for artifact in result.artifacts
        if not targets or artifact.target in targets
    ]

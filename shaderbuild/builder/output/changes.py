"""How one list of artifacts differs from another, in the terms that a running game needs."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from shaderbuild.builder.config.variants import canonical_json
from shaderbuild.builder.result import Artifact, Change


def changes_between(output: Path, old: Iterable[Artifact], new: Iterable[Artifact]) -> list[Change]:
    """Turning stale is no change: the files are the same."""
    before = {_place(artifact): artifact for artifact in old}
    changes = []
    for artifact in new:
        previous = before.pop(_place(artifact), None)
        if previous is None:
            changes.append(Change("added", artifact, interface_changed=True))
        elif (previous.path, previous.reflection) != (artifact.path, artifact.reflection):
            is_safe = _has_same_interface(output, previous, artifact)
            changes.append(Change("changed", artifact, interface_changed=not is_safe))
    return changes + [Change("removed", each, interface_changed=True) for each in before.values()]


def _place(artifact: Artifact) -> tuple[str, ...]:
    return artifact.source, artifact.entry_point, artifact.target, canonical_json(artifact.variant)


def _has_same_interface(output: Path, old: Artifact, new: Artifact) -> bool:
    """Whatever cannot be read counts as changed, since an engine would swap on a false "same"."""
    try:
        return old.format == new.format and (
            old.reflection == new.reflection or _interface(output, old) == _interface(output, new)
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _interface(output: Path, artifact: Artifact) -> object:
    """An override's value is in the code. What it does to sizes shows elsewhere."""
    reflection = json.loads((output / artifact.reflection).read_bytes())
    overrides = [(each["name"], each["id"], each["type"]) for each in reflection["overrides"]]
    return {**reflection, "overrides": overrides}

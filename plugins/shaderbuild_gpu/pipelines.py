"""Keep a device's recent pipelines, since making one takes far longer than most runs do."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from shaderbuild.plugin import ComputePass, Pass, RunJob, Sampler, Texture


class Pipelines:
    def __init__(self) -> None:
        self._recent: list[tuple[object, Any]] = []

    def get(self, job: RunJob, step: Pass, create: Callable[[], Any]) -> Any:
        """What `create` gave for a pass that differed only in its data and in how much it ran."""
        key = _key(job, step)
        index = next((n for n, (known, _) in enumerate(self._recent) if known == key), None)
        self._recent.append((key, create()) if index is None else self._recent.pop(index))
        return self._recent[-1][1]

    def trim(self, kept: int = 32) -> list[Any]:
        """Forget the oldest, and give them. Call it between jobs, when none is in use."""
        start = max(0, len(self._recent) - kept)
        old, self._recent = self._recent[:start], self._recent[start:]
        return [made for _, made in old]


def _key(job: RunJob, step: Pass) -> object:
    resources = {
        name: (each.format, each.samples) if isinstance(each, Texture) else each
        for name, each in job.resources.items()
        if isinstance(each, Texture | Sampler)
    }
    options = [program.options for program in step.programs]
    step = replace(step, immediates=bytes(len(step.immediates)))
    if isinstance(step, ComputePass):
        return replace(step, workgroups=(0, 0, 0)), options, resources
    targets = [job.resources[each.texture] for each in (*step.colors, step.depth) if each]
    sizes = [each.size for each in targets if isinstance(each, Texture)]
    return replace(step, count=0, instances=0), options, resources, sizes

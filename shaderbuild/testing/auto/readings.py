"""What a run left in its outputs, as one row of numbers, to tell what a comparison is worth."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from shaderbuild.plugin import TEXTURE_FORMATS, Buffer, Texture
from shaderbuild.testing.auto.drafts import Draft
from shaderbuild.testing.auto.fields import Field, Numbers, fields_of
from shaderbuild.testing.scenario import Scenario
from shaderbuild.testing.texels import decode, is_integer, steps_of


class Readings:
    """Methods take a run's `outputs`, and give something for each scalar of those."""

    def __init__(self, draft: Draft, scenario: Scenario) -> None:
        self._tolerance = draft.keys["tolerance"]
        self._parts: list[tuple[str, Field | Texture]] = []
        self._first: dict[str, bytes] = {}
        for name in scenario.outputs:
            resource = scenario.resources[name]
            if isinstance(resource, Texture):
                self._parts.append((name, resource))
                self._first[name] = resource.levels[0]
            elif isinstance(resource, Buffer):
                self._parts += [(name, each) for each in fields_of(draft.layouts[name], name)]
                self._first[name] = resource.data

    def written(self, outputs: Mapping[str, bytes]) -> Numbers:
        """The values that are no longer what they were."""
        values = self.values(outputs)
        changed: Numbers = values[values != self.values(self._first)]
        return changed

    def values(self, outputs: Mapping[str, bytes]) -> Numbers:
        return np.concatenate([self._read(part, outputs[name]) for name, part in self._parts])

    def gaps(self, expected: Mapping[str, bytes], actual: Mapping[str, bytes]) -> Numbers:
        """How far apart the values are: 0 where they agree, and infinite from a NaN."""
        found = []
        for name, part in self._parts:
            absolute, relative = self._allowance(part)
            one, other = self._read(part, expected[name]), self._read(part, actual[name])
            close = np.isclose(other, one, rtol=relative, atol=absolute, equal_nan=True)
            with np.errstate(all="ignore"):
                distance = np.abs(other - one)
            found.append(np.where(close, 0, np.where(np.isnan(distance), np.inf, distance)))
        return np.concatenate(found)

    def _read(self, part: Field | Texture, data: bytes) -> Numbers:
        with np.errstate(invalid="ignore"):
            if isinstance(part, Texture):
                values = decode(TEXTURE_FORMATS[part.format], data, part.size)
            else:
                values = part.read(data)
            return values.astype(np.float64).ravel()

    def _allowance(self, part: Field | Texture) -> tuple[float, float]:
        absolute, relative = self._tolerance["absolute"], self._tolerance["relative"]
        if not isinstance(part, Texture):
            return (absolute, relative) if part.type["scalar"].startswith("f") else (0, 0)
        format = TEXTURE_FORMATS[part.format]
        if (steps := steps_of(format)) is not None:
            return 1.5 / steps.min(), 0
        return (0, 0) if is_integer(format) else (absolute, relative)

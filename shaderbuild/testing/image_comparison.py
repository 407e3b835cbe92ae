"""Compare textures pixel by pixel."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from shaderbuild.plugin import TEXTURE_FORMATS, Texture
from shaderbuild.testing.results import STATED, Difference, Mismatch
from shaderbuild.testing.scenario import KEPT_DIFFERENCES, Output
from shaderbuild.testing.texels import Texels, decode, is_integer, steps_of
from shaderbuild.testing.tolerance import DEFAULT_TOLERANCES, Tolerance

_SMALL_FLOAT_TOLERANCE = Tolerance(1e-3, 1 / 32)
"""One step of a 10-bit float."""


@dataclass(frozen=True)
class ImageRule:
    """A pixel differs when a channel does, and `pixels` of them may.

    A channel of a normalised format may be `threshold` steps off, by default one. For floats it is
    an absolute tolerance. A channel within `tolerance` agrees too. Integers must be equal.
    """

    threshold: float | None = None
    pixels: int = 0
    tolerance: Tolerance | None = None


class ImageOutput(Output):
    """`given` says, for each pixel, whether `expected` states it. Without it, all are stated.

    The rule's budget of pixels is for a whole image: it could hide each of a few that are named.
    """

    def __init__(
        self,
        name: str,
        texture: Texture,
        rule: ImageRule,
        expected: bytes | None = None,
        given: Texels | None = None,
    ) -> None:
        super().__init__(name)
        self._texture, self._rule, self._expected = texture, rule, expected
        self._format = TEXTURE_FORMATS[texture.format]
        self._given = np.full(texture.size[::-1], expected is not None) if given is None else given

    @property
    def stated(self) -> bool:
        return bool(self._given.any())

    @property
    def complete(self) -> bool:
        return bool(self._given.all())

    def against_stated(self, actual: bytes) -> Mismatch | None:
        if self._expected is None:
            return None
        budget = self._rule.pixels if self.complete else 0
        return self._compare(self._expected, actual, STATED, self._given, budget)

    def against_run(self, expected: bytes, actual: bytes, label: str) -> Mismatch | None:
        return self._compare(expected, actual, label, np.ones_like(self._given), self._rule.pixels)

    def beyond_stated(self, expected: bytes, actual: bytes, label: str) -> Mismatch | None:
        return self._compare(expected, actual, label, ~self._given, self._rule.pixels)

    def _compare(
        self, expected: bytes, actual: bytes, against: str, wanted: Texels, budget: int
    ) -> Mismatch | None:
        if expected == actual:
            return None
        texture = self._texture
        one, other = (decode(self._format, data, texture.size) for data in (expected, actual))
        wrong = ~self._agreement(one, other) & wanted[..., None]
        count = int(wrong.any(axis=-1).sum())
        if count <= budget:
            return None
        first = []
        for place in map(tuple, np.argwhere(wrong)[:KEPT_DIFFERENCES]):
            layer, y, x, channel = place
            axes = 1 if texture.dimension == "buffer" else 2 + (texture.size[2] > 1)
            field = f"{self.name}[{', '.join(map(str, (x, y, layer)[:axes]))}]"
            field += f".{'rgba'[channel]}" * (one.shape[-1] > 1)
            first.append(
                Difference(field, self._format.scalar, one[place].item(), other[place].item())
            )
        # A pixel that was not looked at shows as it came out, so that it is no difference.
        texels = (
            np.frombuffer(data, np.uint8).reshape(*wanted.shape, -1) for data in (expected, actual)
        )
        shown = np.where(wanted[..., None], *texels).tobytes()
        images = replace(texture, levels=[shown]), replace(texture, levels=[actual])
        return Mismatch(self.name, against, count, first, images)

    def _agreement(self, expected: Texels, actual: Texels) -> Texels:
        format, rule = self._format, self._rule
        agree: Texels = expected == actual
        if is_integer(format):
            return agree
        agree |= np.isnan(expected) & np.isnan(actual)
        finite = np.isfinite(expected) & np.isfinite(actual)
        expected, actual = np.where(finite, expected, 0), np.where(finite, actual, 0)
        distance, tolerance = np.abs(actual - expected), rule.tolerance
        scalar = "f32" if format.bits[0] == 32 else "f16"
        if (steps := steps_of(format)) is not None:
            agree |= np.rint(distance * steps) <= (1 if rule.threshold is None else rule.threshold)
        elif rule.threshold is not None:
            agree |= finite & (distance <= rule.threshold)
        elif tolerance is None:
            small = format.encoding == "ufloat"
            tolerance = _SMALL_FLOAT_TOLERANCE if small else DEFAULT_TOLERANCES[scalar]
        if tolerance:
            agree |= finite & (
                distance <= tolerance.absolute + tolerance.relative * np.abs(expected)
            )
            if tolerance.ulps and steps is None:
                for place in map(tuple, np.argwhere(finite & ~agree)):
                    agree[place] = tolerance.accepts(expected[place], actual[place], scalar)
        return agree

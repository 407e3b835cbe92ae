"""A case that the search has measured, and what comparing it can show."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from shaderbuild.testing.auto.cases import Case
from shaderbuild.testing.auto.fields import Numbers
from shaderbuild.testing.auto.probes import Measurement


class Worth(IntEnum):
    """What comparing a case can show. A hazard, such as an index out of bounds, lessens it.

    An UNUSABLE one runs too long or corrupts memory, and is only varied. A BLANK one wrote nothing,
    or no numbers, and a FLAT one only zeros and ones.
    """

    UNUSABLE = 1
    BLANK_WITH_HAZARD = 2
    BLANK = 3
    FLAT = 4
    TELLING_WITH_HAZARD = 5
    TELLING = 6


@dataclass(eq=False)
class Sample:
    """The caller may lower its `worth`, on finding that it showed little."""

    case: Case
    measurement: Measurement
    worth: Worth
    features: Numbers

    def moved_in(self, other: Measurement, share: float) -> int:
        """How many of its outputs differ by more than this share in another run of the probe."""
        same = np.isclose(self.measurement.values, other.values, rtol=share, atol=0, equal_nan=True)
        return int((~same).sum())

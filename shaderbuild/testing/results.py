"""What a run of tests found, as data. Reports only display it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Difference:
    """One scalar that is not as expected. `field` is a path, such as `particles[17].velocity.y`."""

    field: str
    scalar: str
    expected: int | float
    actual: int | float


@dataclass(frozen=True)
class Mismatch:
    """How one resource differs from `against`: the stated values, or a reference's label.

    `count` scalars differ, of which `first` are the first few.
    """

    resource: str
    against: str
    count: int
    first: Sequence[Difference]


@dataclass(frozen=True, kw_only=True)
class Run:
    """One program on one runner. `targets` are those of the project that it stands for.

    `status` is a RunResult's. A program that did not translate or compile was "refused".
    """

    label: str
    targets: Sequence[str] = ()
    reference: bool = False
    status: Literal["done", "refused", "unsupported", "crashed"]
    message: str = ""
    mismatches: Sequence[Mismatch] = ()


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One test's result, or with no `name` that of a file that could not be read.

    "invalid" is a mistake in the test file. "skipped" means that the device could run nothing.
    `notes` say what a reader should know even of a pass, such as a fault of the reference.
    """

    file: str
    name: str
    status: Literal["passed", "failed", "skipped", "invalid"]
    message: str = ""
    runs: Sequence[Run] = ()
    notes: Sequence[str] = ()


def exit_code(outcomes: Sequence[Outcome]) -> int:
    """A mistake in a test file is wrong config. A device that ran no test is no usable device."""
    statuses = {outcome.status for outcome in outcomes}
    if "invalid" in statuses or statuses <= {"skipped"}:
        return 2
    return 1 if "failed" in statuses else 0

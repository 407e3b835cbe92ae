"""What runners declare, and what they are handed."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Runner:
    """Executes shaders on a device."""

    name: str

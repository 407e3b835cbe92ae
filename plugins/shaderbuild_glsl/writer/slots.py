"""OpenGL's flat slots. A resource wants one that its group and binding alone decide."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final, final

from shaderbuild import ir

_REGISTER_SHIFT: Final = 100
_U_REGISTERS: Final = 3


@final
@dataclass
class Claim:
    """`count` slots in a row for `name`, at the first of `preferred` that is free.

    `key` is a resource's place, then what tells its claims apart. Unless those slots are its `own`,
    a resource of another file may have the same.
    """

    name: str
    kind: str
    key: tuple[object, object]
    count: int
    preferred: list[int]
    own: bool
    slot: int = -1
    rival: Claim | None = None
    """Another resource's claim, if that holds a slot which this one would rather have."""


@final
class Slots:
    def __init__(
        self, options: Mapping[str, Any], version: int, es: bool, has_registers: bool
    ) -> None:
        is_early = version < (310 if es else 150)
        self.counts: Final[dict[str, int]] = {
            "uniform_buffer": 24 if is_early else 36,
            "texture": 8 if version < 130 else 16 if version == 130 else 32 if is_early else 48,
            "storage_buffer": 4 if es else 8,
            "storage_texture": 4 if es else 8,
            **options["slot_counts"],
        }
        self._per_group: Final[int] = options["slots_per_group"]
        self._has_registers: Final = has_registers
        self._claims: Final[dict[tuple[str, object], Claim]] = {}
        self._holders: Final[dict[tuple[str, int], Claim]] = {}
        self._past_limit: Final[dict[str, int]] = {}

    def number(self, variable: ir.Variable) -> int:
        """The slot of a declared resource, if there were no limit."""
        number = self._per_group * variable.group + self._binding(variable)
        # HLSL's `t0` and `u0` can both be storage buffers.
        is_view = (
            variable.space == "storage" and variable.binding // _REGISTER_SHIFT == _U_REGISTERS
        )
        return -1 - number if self._has_registers and is_view else number

    def is_own(self, kind: str, variable: ir.Variable, count: int) -> bool:
        """Whether no other group and binding can have its number."""
        in_group = self._binding(variable) + count <= self._per_group
        return in_group and 0 <= self.number(variable) <= self.counts[kind] - count

    def _binding(self, variable: ir.Variable) -> int:
        """HLSL's `register(t3)` arrives as binding 103."""
        return variable.binding % _REGISTER_SHIFT if self._has_registers else variable.binding

    def wrapped(self, kind: str, number: int, count: int) -> int:
        """A number past the limit starts again from 0, and a negative one counts from the end."""
        limit = self.counts[kind]
        return max(min(number % limit, limit - count), 0)

    def settle(self, claim: Claim) -> Claim:
        """The first claim with this one's kind and key, which has its slot."""
        first = self._claims.setdefault((claim.kind, claim.key), claim)
        if first is claim:
            for hint in claim.preferred:
                holder = self._holder(claim, hint)
                if holder is None:
                    claim.slot = hint
                    break
                if claim.rival is None and holder.key[0] != claim.key[0]:
                    claim.rival = holder
            if claim.slot < 0:
                claim.slot = self._any_free(claim)
            for slot in range(claim.slot, claim.slot + claim.count):
                self._holders[claim.kind, slot] = claim
        return first

    def _holder(self, claim: Claim, start: int) -> Claim | None:
        for slot in range(start, start + claim.count):
            if (claim.kind, slot) in self._holders:
                return self._holders[claim.kind, slot]
        return None

    def _any_free(self, claim: Claim) -> int:
        """The highest under the limit, since few want those, or else the first past it."""
        last = self.counts[claim.kind] - claim.count
        for start in range(last, -1, -1):
            if self._holder(claim, start) is None:
                return start
        start = self._past_limit.get(claim.kind, max(last, 0))
        while self._holder(claim, start) is not None:
            start += 1
        self._past_limit[claim.kind] = start
        return start

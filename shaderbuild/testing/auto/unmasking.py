"""Seek cases in which an output depends on each outcome of each condition.

Code may run and still be masked, as a shadow is by a light that is off. A case observes an outcome
if inverting that in the probe changes an output. What masks one condition mostly masks its
neighbours too, so the cases that observe those are tried first, and varied. Failing that, a case
keeps the inputs that choose its path, and gets plain new values for all others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from shaderbuild.testing.auto.cases import Cases
from shaderbuild.testing.auto.influence import Causes
from shaderbuild.testing.auto.inputs import Inputs
from shaderbuild.testing.auto.probes import CountingProbe, ProbeError
from shaderbuild.testing.auto.samples import Sample, Worth
from shaderbuild.testing.auto.variations import Variations
from shaderbuild.testing.instrumenting.decisions import INVERSIONS, INVERTED, Decision

_OBSERVERS = 3
"""Each outcome is wanted in so many cases."""
_TRIES = 24
_OLD_TRIES = 4
"""The first tries take cases that the search has already."""
_NEIGHBOURS = 4
_FEW = 4
"""A condition on no more inputs than these is taken for a switch, such as a mode or a count."""
_CHANGE, _CHANGE_OF_HALVES = 1e-3, 2e-2
"""The least share by which an output must move: well above the tolerance of a trial."""
_INVERSIONS = 8
"""For each invocation. With no limit, an inverted condition could keep a loop from ending."""


@dataclass(eq=False)
class _Outcome:
    """`number` is its decision's place in the shader."""

    flag: int
    number: int
    decision: Decision
    causes: Causes
    observers: list[Sample] = field(default_factory=list)
    tried: list[Inputs] = field(default_factory=list)

    def is_new_in(self, sample: Sample) -> bool:
        has_numbers = sample.worth >= Worth.FLAT
        return has_numbers and sample.features[self.flag] and sample.case.inputs not in self.tried

    def is_decided_in(self, sample: Sample) -> bool:
        return any(sample.features[each] for each in self.decision.outcomes)


class Unmasking:
    """`measure` runs the probe on new inputs. `known` are the cases that were compared."""

    def __init__(
        self,
        probe: CountingProbe,
        cases: Cases,
        measure: Callable[[Inputs], Sample],
        known: Sequence[Sample],
        seed: int,
    ) -> None:
        self._probe, self._measure, self._known = probe, measure, known
        self._change = _CHANGE_OF_HALVES if cases.halves else _CHANGE
        self._variations, self._random = Variations(seed), Random(seed + 1)
        self._outcomes = [
            _Outcome(flag, number, each, cases.influence.causes[each.node])
            for number, each in enumerate(probe.decisions)
            for flag in each.outcomes
        ]
        self._switches = [
            key
            for each in self._outcomes
            if each.decision.is_invertible and len(each.causes.inputs) <= _FEW
            for key in each.causes.inputs
        ]

    def __iter__(self) -> Iterator[tuple[Sample, bool]]:
        """Each case that it tries, and whether that observes an outcome."""
        wanted = [each for each in self._outcomes if each.decision.is_invertible]
        for tries in range(_TRIES):
            for outcome in wanted:
                if sample := self._candidate(outcome, tries):
                    yield sample, outcome.is_new_in(sample) and self._observes(sample, outcome)
            wanted = [each for each in wanted if len(each.observers) < _OBSERVERS]

    def _candidate(self, outcome: _Outcome, tries: int) -> Sample | None:
        """None for an outcome that no case has."""
        random = self._random
        observed = [each for each in self._outcomes if each.observers]
        observed.sort(key=lambda each: abs(each.number - outcome.number))
        near = [sample for each in observed[:_NEIGHBOURS] for sample in each.observers]
        near = list(filter(outcome.is_decided_in, near))
        if untried := list(filter(outcome.is_new_in, near)):
            return untried[0]
        if tries < _OLD_TRIES and (untried := list(filter(outcome.is_new_in, self._known))):
            return random.choice(untried)
        having = [each for each in self._known if each.features[outcome.flag]]
        if not having:
            return None
        parent = random.choice(near if near and random.random() < 0.6 else having)
        return self._measure(self._varied(parent, outcome))

    def _varied(self, parent: Sample, outcome: _Outcome) -> Inputs:
        random, variations, luck = self._random, self._variations, self._random.random()
        if not parent.features[outcome.flag] or luck < 0.1:
            return variations.varied(parent.case, outcome.causes)
        one_sided = [
            each.causes
            for each in self._outcomes
            if not parent.features[each.flag] and each.is_decided_in(parent)
        ]
        if luck < 0.75 or not one_sided:
            return variations.keeping(parent.case, self._switches)
        return variations.varied(parent.case, *random.choices(one_sided, k=random.choice([1, 2])))

    def _observes(self, sample: Sample, outcome: _Outcome) -> bool:
        outcome.tried.append(sample.case.inputs)
        settings = {INVERTED: outcome.flag, INVERSIONS: _INVERSIONS}
        try:
            observes = sample.moved_in(self._probe.measure(sample.case, settings), self._change) > 0
        except ProbeError:  # The condition guarded an access that crashes the driver.
            observes = True
        if observes:
            outcome.observers.append(sample)
        return observes

"""Vary a set of inputs at random, mostly with the constants that a decision compares with."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random

from shaderbuild.testing.auto.cases import Case
from shaderbuild.testing.auto.influence import Causes
from shaderbuild.testing.auto.inputs import DISPATCH, DRAW, STYLES, Draw, Inputs, Key, Values
from shaderbuild.testing.auto.plausible import Drawn

_MOST_PATIENCE = 64
_TINIEST = 1e-9
_LARGEST_MULTIPLIED = 2048
"""Multiples of a larger constant would only make a loop long."""


class Variations:
    def __init__(self, seed: int) -> None:
        self._random = Random(seed)

    def fresh(self, number: int, patience: int = 1) -> Inputs:
        """Inputs of the style of this number, counting round."""
        draw = Draw(STYLES[number % len(STYLES)], self._random.getrandbits(32))
        return Inputs(draw, draw, patience=patience)

    def redrawn(self, inputs: Inputs) -> Inputs:
        """Other data, with the same sizes and counts. A choice that was not needed may mask."""
        style = self._random.choice([inputs.data.style, self._random.choice(STYLES)])
        kept = {key: each for key, each in inputs.chosen.items() if self._random.random() < 0.8}
        return replace(inputs, data=Draw(style, self._random.getrandbits(32)), chosen=kept)

    def keeping(self, case: Case, keys: Sequence[Key]) -> Inputs:
        """Data of any style, where only these inputs stay much as they were."""
        drawn, chosen = case.generated.drawn, case.inputs.chosen
        single = [key for key in keys if key in drawn and drawn[key].is_single]
        kept = {key: Values(drawn[key].value, drawn[key].value) for key in single}
        kept |= {key: chosen[key] for key in (*keys, *DISPATCH, *DRAW) if key in chosen}
        data = Draw(self._random.choice(STYLES), self._random.getrandbits(32))
        return replace(case.inputs, data=data, chosen=kept)

    def varied(self, case: Case, *causes: Causes) -> Inputs:
        """Other values for a few of the inputs among each of the causes."""
        chosen = {key: v for each in causes for key, v in self._choices(case, each).items()}
        if not chosen:
            return self.redrawn(case.inputs)
        return replace(case.inputs, chosen={**case.inputs.chosen, **chosen})

    def at_limit(self, case: Case, causes: Causes, beyond: int) -> Inputs:
        """One of the inputs is so far `beyond` a constant that the decision compares with."""
        key = self._random.choice(causes.inputs)
        own, value = case.generated.drawn.get(key), self._random.choice(causes.limits) + beyond
        value = value if abs(value) > _TINIEST else 0
        if not own or not (-1e9 if own.is_signed else 0) <= value < 1 << 32:
            return self.varied(case, causes)
        return replace(case.inputs, chosen={**case.inputs.chosen, key: Values(value, value)})

    def _choices(self, case: Case, causes: Causes) -> dict[Key, Values]:
        random, drawn, chosen = self._random, case.generated.drawn, dict[Key, Values]()
        keys = [key for key in causes.inputs if key in drawn]
        count = random.choice([1, 1, 1, 2, 2, 3, 1 + len(keys) // 3])
        for key in random.sample(keys, min(count, len(keys))):
            own = drawn[key]
            if own.is_float:
                values = self._floats(own, causes)
            else:
                others = [drawn[e] for e in keys if e != key and not drawn[e].is_float]
                values = self._integers(own, causes, [int(each.value) for each in others])
            whole = random.random() < (0.5 if own.is_float and values.low < values.high else 0.2)
            together = [Key(key.path, n) for n in range(4)] if whole else [key]
            chosen |= dict.fromkeys(together, values)
        return chosen

    def tamed(self, case: Case, steering: Sequence[Key], lengths: Sequence[Key]) -> Inputs:
        """Smaller counts and longer arrays, for a case that ran too long or out of bounds."""
        random, drawn, chosen = self._random, case.generated.drawn, dict(case.inputs.chosen)
        share = random.choice([0.3, 0.6, 1])
        for key in steering:
            own, chance = drawn.get(key), share / 4 if key in chosen else share
            if own and not own.is_float and random.random() < chance:
                top = random.randint(1, 4)
                chosen[key] = Values(top if own.is_single else 0, top)
        for key in lengths if random.random() < 0.3 else ():
            if key in drawn:
                chosen[key] = Values(drawn[key].value * 4, drawn[key].value * 4)
        patience = case.inputs.patience * random.choice([1, 1, 1, 4])
        return replace(case.inputs, chosen=chosen, patience=min(patience, _MOST_PATIENCE))

    def _constant(self, causes: Causes) -> float:
        pool = causes.limits if self._random.random() < 0.7 else ()
        return self._random.choice(pool or causes.constants or (0, 1))

    def _integers(self, own: Drawn, causes: Causes, others: Sequence[int]) -> Values:
        random, now = self._random, int(own.value)
        constant = int(min(max(self._constant(causes), -(1 << 31)), (1 << 32) - 1))
        small, near = random.randint(0, 9), random.choice([-1, 0, 0, 1])
        choices = [constant, constant, constant + near, constant + near, small, small, 0, 1]
        choices += [now + near, now * 2, now // 2, now | constant, 1 << random.randint(2, 10)]
        if 1 < constant <= _LARGEST_MULTIPLIED:
            multiple = constant * random.choice([2, 2, 3, 4])
            choices += [multiple, multiple + small, constant + small, random.randint(0, constant)]
        if others:
            one, other = random.choice(others), random.choice(others)
            choices += [one + near, one * other, one * random.randint(2, 4), one + other]
            choices += [one * constant] * (1 < constant <= _LARGEST_MULTIPLIED)
        if own.is_signed:
            choices += [-small, -now]
        value = max(random.choice(choices), -(1 << 31) if own.is_signed else 0) % (1 << 32)
        value -= (own.is_signed and value >= 1 << 31) << 32
        if own.is_single:
            return Values(value, value)
        if random.random() < 0.2:
            last = constant - 1 if constant > 1 else _LARGEST_MULTIPLIED
            return Values(0, last, random.choice([1, 0.99, 0.95]), ramp=True)
        spread = Values(min(0, value), max(0, value))
        return random.choice([Values(value, value), Values(value, value, 0.3), spread, spread])

    def _floats(self, own: Drawn, causes: Causes) -> Values:
        random, constant = self._random, float(self._constant(causes))
        if not _TINIEST < abs(constant) < 1e9:
            # Such a limit stands for zero or infinity, and inputs beside it would only overflow.
            constant = math.copysign(1e4 * (abs(constant) > 1), constant)
        scale = 10 ** random.choice([-3, -2, -1, -1, 0, 0, 0.5, 1, 1, 2, 3])
        reach = random.choice([1, abs(constant) / 2 or 1])
        exact = random.choice([constant, constant, 0, 0, 1, random.randint(-1, 8)])
        spans = [(constant - reach, constant + reach), (0, scale), (-scale, 0), (-scale, scale)]
        choices = [Values(*each) for each in (*spans, spans[0])]
        return random.choice(
            [*choices, Values(exact, exact), Values(exact, exact, 1 if own.is_single else 0.5)]
        )

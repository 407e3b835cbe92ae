"""A range that is too narrow would drop a guard, so each rule is tried against every value."""

from itertools import product
from random import Random

import pytest

from integer_rules import limits, operate
from shaderbuild import ir
from shaderbuild_transforms.analysis.ranges import Ranges


def random_range(random, type):
    lowest, highest = limits(type)
    low = max(lowest, random.choice([lowest, -9, -2, 0, 0, 1, 3, 6, 60, highest - 5]))
    return low, min(highest, low + random.choice([0, 1, 2, 5, 12]))


def cases(types):
    random = Random(1)
    for _ in range(150):
        ranges, lets, spans = Ranges([]), [], []
        for type in types:
            lets.append(ir.Let("x", ir.SCALARS[type]))
            low, high = random_range(random, type)
            ranges.assume_range(lets[-1], (low, high))
            spans.append(range(low, high + 1))
        yield ranges, lets, list(product(*spans))


@pytest.mark.parametrize("type", ["i8", "u8"])
@pytest.mark.parametrize("name", [*"+-*/%&|^", "<<", ">>", "min", "max", "clamp"])
def test_an_operation_stays_in_its_range(name, type):
    types = [type, "u32"] if name in ("<<", ">>") else [type] * (3 if name == "clamp" else 2)
    narrowed = 0
    for ranges, lets, rows in cases(types):
        low, high = ranges.of(ir.builtin(name, *lets) if name.isalpha() else ir.binary(name, *lets))
        assert all(low <= operate(name, type, *row) <= high for row in rows)
        narrowed += (low, high) != limits(type)
    assert narrowed > 30


@pytest.mark.parametrize("truth", [True, False])
@pytest.mark.parametrize("op", ["<", "<=", ">", ">=", "==", "!="])
def test_a_comparison_rules_out_only_what_fails_it(op, truth):
    holds = eval(f"lambda a, b: (a {op} b) == {truth}")
    for ranges, lets, rows in cases(["i8", "i8"]):
        before, mark = [ranges.of(let) for let in lets], ranges.mark()
        (ranges.assume if truth else ranges.assume_not)(ir.binary(op, *lets))
        for index, let in enumerate(lets):
            low, high = ranges.of(let)
            assert all(low <= row[index] <= high for row in rows if holds(*row))
        ranges.forget(mark)
        assert [ranges.of(let) for let in lets] == before

"""Each name, parameter, flag and option of a release is still there."""

import json
from pathlib import Path
from runpy import run_path

import pytest

HERE = Path(__file__).parent
RELEASES = sorted(each.parent.name for each in HERE.glob("*/surface.json"))


def losses(released, current):
    for name, old in released.items():
        new = current.get(name)
        if name not in current:
            yield f"{name} is gone"
        elif name.startswith("command "):
            if new and not set(old or [None]) <= set(new):
                yield f"{name} takes fewer choices"
        elif old is not None and new is not None:
            yield from (f"{name}: {each}" for each in broken_calls(old, new))


def broken_calls(old, new):
    by_name = {each.strip("*="): each for each in new}
    for place, parameter in enumerate(old):
        now = by_name.pop(parameter.strip("*="), None)
        if now is None:
            yield f"{parameter} is gone"
        elif parameter[0] != "*" and (now[0] == "*" or new.index(now) != place):
            yield f"{parameter} has moved"
        elif parameter[-1] == "=" != now[-1]:
            yield f"{parameter} has no default"
    yield from (
        f"{each} is new, and has no default" for each in by_name.values() if each[-1] != "="
    )


@pytest.mark.parametrize("release", RELEASES)
def test_nothing_of_a_release_is_lost(release):
    released = json.loads((HERE / release / "surface.json").read_bytes())
    current = run_path(str(HERE / "surface.py"))["surface"]()
    assert list(losses(released, current)) == []


@pytest.mark.parametrize(
    ("now", "loss"),
    [
        ({}, "f is gone"),
        ({"f": ["a", "*c="]}, "f: b= is gone"),
        ({"f": ["a", "x=", "b=", "*c="]}, "f: b= has moved"),
        ({"f": ["a", "*b=", "*c="]}, "f: b= has moved"),
        ({"f": ["a", "b=", "*c"]}, "f: *c= has no default"),
        ({"f": ["a", "b=", "*c=", "*d"]}, "f: *d is new, and has no default"),
    ],
)
def test_each_kind_of_loss_is_found(now, loss):
    assert list(losses({"f": ["a", "b=", "*c="]}, now)) == [loss]

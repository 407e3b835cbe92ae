"""The rules by which runs decide a test, on runs that are made up."""

import struct

import pytest

from shaderbuild.plugin import Device
from shaderbuild.testing.comparison import BufferOutput
from shaderbuild.testing.results import Run
from shaderbuild.testing.scenario import KnownFailure
from shaderbuild.testing.values import Layout
from shaderbuild.testing.verdict import excuse, judge

PAIR = Layout({"kind": "vector", "name": "vec2<u32>", "scalar": "u32", "count": 2, "size": 8}, {})
DEVICE = Device(name="Acme 9", driver="1.2", kind="discrete")


def decide(stated, **results):
    """Each result is a pair of numbers or a status. Numbered ones are references."""
    runs = [
        Run(
            runner=name,
            label=name,
            reference=name in ("one", "two", "three"),
            status=result if isinstance(result, str) else "done",
            message="why",
            outputs={} if isinstance(result, str) else {"v": struct.pack("<2I", *result)},
            caveats=["it slips"] * (name == "one"),
        )
        for name, result in results.items()
    ]
    return judge({"v": BufferOutput("v", PAIR, stated and PAIR.pack(stated, "v"))}, runs)


@pytest.mark.parametrize(
    ("stated", "results", "status", "note"),
    [
        (None, {"one": (1, 2), "ours": (1, 2)}, "passed", None),
        (None, {"one": (1, 2), "ours": (1, 3)}, "failed", "it slips"),
        (None, {"one": (1, 2), "two": (1, 2), "ours": (1, 3)}, "failed", "ours stands alone"),
        (
            None,
            {"one": (1, 2), "two": (1, 3), "ours": (1, 3)},
            "passed",
            "reference: one differs from ours",
        ),
        (None, {"one": (1, 1), "two": (1, 2), "ours": (1, 3)}, "failed", "it slips"),
        (
            None,
            {"one": "refused", "two": (1, 2), "ours": (1, 2)},
            "passed",
            "reference: one refused",
        ),
        (None, {"one": "unsupported", "two": (1, 2), "ours": (1, 2)}, "passed", None),
        (None, {"one": "refused", "ours": (1, 2)}, "failed", None),
        (None, {"one": "crashed", "ours": (1, 2)}, "failed", None),
        (None, {"one": "unsupported", "ours": (1, 2)}, "skipped", None),
        (None, {"one": (1, 2), "ours": "unsupported"}, "skipped", None),
        (
            None,
            {"one": (1, 2), "ours": "unsupported", "more": (1, 2)},
            "passed",
            "ours was left out",
        ),
        (None, {"one": (1, 2), "ours": "crashed", "more": (1, 2)}, "failed", None),
        (
            [1, 2],
            {"one": (1, 9), "ours": (1, 2)},
            "passed",
            "differs from the expected values at v.y",
        ),
        ([1, 2], {"one": (1, 9), "ours": (1, 9)}, "failed", "every run gives the same result"),
        ([1, 2], {"one": "crashed", "ours": (1, 2)}, "passed", "reference: one crashed"),
        ({"x": 1}, {"one": (1, 2), "ours": (1, 3)}, "failed", "it slips"),
        ({"x": 1}, {"one": (0, 2), "ours": (1, 3)}, "passed", "only the expected values of v"),
        ({"x": 1}, {"one": "refused", "ours": (1, 2), "more": (1, 3)}, "failed", None),
        (None, {"one": (1, 2), "two": (1, 3), "ours": (1, 2)}, "failed", "it slips, so agreeing"),
        (None, {"two": (1, 2), "three": (1, 3), "ours": (1, 3)}, "passed", "two differs"),
        (None, {"two": (1, 2), "three": (1, 3), "ours": (1, 2), "more": (1, 3)}, "failed", None),
    ],
)
def test_verdicts(stated, results, status, note):
    verdict = decide(stated, **results)
    assert verdict.status == status
    assert note in "\n".join(verdict.notes) if note else not verdict.notes


@pytest.mark.parametrize(
    ("known", "status"),
    [
        ([KnownFailure("why")], "known"),
        ([KnownFailure("why", device="acme")], "known"),
        ([KnownFailure("why", device="other")], "failed"),
        ([KnownFailure("why", runner="ours")], "failed"),
        ([KnownFailure("why", runner="one")], "failed"),
        ([KnownFailure("why", runner="ours"), KnownFailure("too", runner="more")], "known"),
    ],
)
def test_a_known_failure_excuses_only_its_device_and_its_runner(known, status):
    verdict = decide(None, one=(1, 2), ours=(1, 3), more="crashed")
    assert excuse(verdict, known, DEVICE).status == status


def test_a_known_failure_that_passes_is_reported():
    passed = decide(None, one=(1, 2), ours=(1, 2))
    verdict = excuse(passed, [KnownFailure("an old bug", device="1.2")], DEVICE)
    assert (verdict.status, verdict.now_passes) == ("passed", True)
    assert "an old bug" in verdict.notes[0]
    assert not excuse(passed, [KnownFailure("", device="1.1")], DEVICE).now_passes
    assert not excuse(passed, [KnownFailure("", runner="absent")], DEVICE).now_passes

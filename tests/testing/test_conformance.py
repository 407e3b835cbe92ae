"""The shipped cases, and the command that runs them."""

import json

import pytest

from command_line import command
from gpu import SPECS, case_outcome, run_case, session
from shaderbuild.testing.conformance import FOLDER

PAIRS = [name for name, spec in SPECS.items() if not spec.name]


@pytest.mark.parametrize("name", SPECS)
def test_case_gives_its_answers_through_hlsl_and_the_validation_layer(name):
    outcome = run_case(name, validate=True)
    assert outcome.runs[-1].status == "done", outcome.runs[-1].message
    assert outcome.status == "passed" or name not in PAIRS


def test_no_pair_is_lost():
    assert len(PAIRS) == len(list(FOLDER.glob("*.json"))) >= 79


def test_a_case_fails_without_the_transform_that_it_is_about():
    options = {"disable_transforms": ["integer_division"]}
    outcome = case_outcome("int_divide_by_zero_and_overflow", options=options)
    assert outcome.status == "failed"
    assert outcome.runs[0].mismatches[0].first[0].field.startswith("dst[")


@pytest.fixture(scope="module")
def report():
    session(references=())
    run = command("conformance", "--json", "-k", "workgroup_memory_starts_at_zero")
    assert run.code == 0, run.err
    assert run.err.startswith("device: ")
    return run.json


def test_the_report_counts_cases_and_records_what_ran(report):
    assert [report[key] for key in ("passed", "failed", "known", "skipped")] == [1, 0, 0, 0]
    assert report["device"]["name"] and report["device"]["driver"]
    assert report["versions"]["dxc"].startswith(("1.", "the build "))
    assert report["versions"]["shaderbuild"]
    results = {run["runner"]: run["result"] for run in report["tests"][0]["runs"]}
    assert results.keys() == report["runners"].keys() >= {"vulkan", "wgpu"}
    assert results["vulkan"] == "agrees"


def test_two_reports_are_compared(report, tmp_path):
    other = json.loads(json.dumps(report))
    other["device"]["driver"] = "a newer one"
    other["tests"][0]["status"] = "failed"
    other["tests"][0]["runs"][-1]["result"] = "crashed"
    other["tests"].append({"file": "new", "name": "case", "status": "passed", "runs": []})
    one, two = tmp_path / "a.json", tmp_path / "b.json"
    one.write_text(json.dumps(report))
    two.write_text(json.dumps(other), encoding="utf-16")

    worse = command("conformance", "--compare", one, two)
    assert worse.code == 1
    assert worse.out.splitlines() == [
        f"device driver: {report['device']['driver']} -> a newer one",
        "workgroup_memory_starts_at_zero: passed -> failed",
        "    HLSL via Vulkan: agrees -> crashed",
        "new: case: absent -> passed",
        "2 changed, of which 1 newly failed",
    ]
    better = command("conformance", "--compare", two, one, "--json")
    assert (better.code, better.json["changed"], better.json["worse"]) == (0, 2, 0)
    assert (
        command("conformance", "--compare", one, one).out == "0 changed, of which 0 newly failed\n"
    )


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (None, "cannot be read"),
        ("[1, 2", "is not a report"),
        ('{"format": 1, "tests": 3}', "is not a report"),
        ('{"format": 2}', "has the format 2"),
    ],
)
def test_what_is_not_a_report_is_named(tmp_path, content, problem):
    if content:
        (tmp_path / "a.json").write_text(content)
    run = command("conformance", "--compare", tmp_path / "a.json", tmp_path / "a.json")
    assert run.code == 2
    assert f"a.json {problem}" in run.err

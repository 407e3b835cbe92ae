"""`shaderbuild gc`."""

import os

import pytest

from shaderbuild.builder.cache.store import Store
from shaderbuild.builder.output.folder import OutputFolder
from toy_project import PACKED


def age(project, days):
    for path in project.output.rglob("*"):
        moment = path.stat().st_mtime - days * 86400
        os.utime(path, (moment, moment))


@pytest.fixture
def worn(project):
    """`b` was "third" until 10 days ago and "fourth" until 5 days ago. All files are older."""
    for text, days in (("third", 20), ("fourth", 5), ("fifth", 5)):
        project.shader("b", text)
        project.build()
        age(project, days)
    return project


def still_cached(project):
    kept = []
    for text in ("fifth", "fourth", "third"):
        project.shader("b", text)
        kept += [text] * (project.work() == (0, 0))
    return kept


def test_by_default_only_what_is_in_use_stays(worn):
    mine = worn.write("out/objects/chair.obj", "")
    report = worn.command("gc", "--json").json
    assert report["deleted"] == 12 and mine.exists()
    assert len(worn.artifacts()) == 3 and len(list(worn.output.glob("objects/*"))) == 7
    worn.configure(PACKED + "options.level = 1")
    assert worn.work() == (0, 3)
    worn.configure()
    assert still_cached(worn) == ["fifth"]


@pytest.mark.parametrize(("limit", "count"), [("4d", 1), ("168h", 2), ("2w", 3)])
def test_age_counts_from_the_last_use(worn, limit, count):
    assert worn.command("gc", "--max-age", limit).code == 0
    assert still_cached(worn) == ["fifth", "fourth", "third"][:count]


def test_a_size_keeps_the_latest(worn):
    whole = worn.command("gc", "--max-size", "1G", "--json").json
    assert whole["deleted"] == 0
    report = worn.command("gc", "--max-size", whole["size"] - 1, "--json").json
    assert report["size"] + report["freed"] == whole["size"] > report["size"]
    assert still_cached(worn) == ["fifth", "fourth"]


def test_a_stale_artifact_stays(worn):
    worn.shader("b", "6th")
    worn.build()
    worn.command("gc", "--max-size", "0", "--max-age", "0")
    assert worn.entry_points() == ["first", "second", "fifth"]


def test_without_a_readable_manifest_nothing_is_deleted(worn):
    worn.manifest.write_text("{")
    run = worn.command("gc")
    assert run.code == 2 and "run `shaderbuild verify` first" in run.err
    assert len(still_cached(worn)) == 3


def test_it_waits_for_a_running_build(worn):
    with Store(OutputFolder(str(worn.output))).locked():
        process = worn.start("gc")
        assert process.stderr.readline().startswith("waiting")
    assert process.communicate(timeout=60)[0].startswith("deleted 12 files")


@pytest.mark.parametrize("words", [("--max-age", "7"), ("--max-size", "5X"), ("--max-size=-1",)])
def test_a_limit_must_be_clear(project, words):
    run = project.command("gc", *words)
    assert run.code == 2 and "expected a value such as" in run.err

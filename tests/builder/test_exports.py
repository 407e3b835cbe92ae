"""Exporters, and the hook that follows a build."""

import pytest

import shaderbuild
from toy_project import PACKED

INDEX = """
def index(result, options):
    names = " ".join(artifact.entry_point for artifact in result.artifacts)
    return {options["file"]: names.encode()}

INDEX = Exporter("index", index, options=[Option("file", "include/index.txt", "Where.")])
"""

HOOK = """
import json

@hookimpl
def shaderbuild_after_build(result):
    print("a plugin's own words")
    manifest = json.loads((result.output / "manifest.json").read_bytes())
    assert [a.hash for a in result.artifacts] == [a["hash"] for a in manifest["artifacts"]]
    if (result.output / "refuse").exists():
        raise ValueError("not now")
    with open(result.output / "calls", "a") as file:
        print(result.artifacts[-1].entry_point, file=file)
"""


def test_an_export_is_written_only_when_it_changes(project):
    project.plugin(INDEX, exporters="INDEX")
    project.configure(PACKED + "[exports.index]")
    project.build()
    index = project.output / "include/index.txt"
    inode = index.stat().st_ino
    project.shader("b", " third")
    project.build()
    assert (index.read_text(), index.stat().st_ino) == ("first second third", inode)
    index.unlink()
    project.build()
    assert index.read_text() == "first second third"
    project.shader("b", "fourth")
    project.build()
    assert index.read_text() == "first second fourth"

    project.configure(PACKED + '[exports.index]\nfile = "other.txt"')
    project.build()
    assert not index.parent.exists() and (project.output / "other.txt").exists()
    project.command("clean")
    assert not project.output.exists()


@pytest.mark.parametrize(
    "file", ["../x", "{}/x", "manifest.json", "./objects/x", "C:x", "a\\b", ""]
)
def test_an_export_stays_in_its_place(project, file):
    project.plugin(INDEX, exporters="INDEX")
    project.configure(PACKED + f"[exports.index]\nfile = '{file.format(project.folder)}'")
    with pytest.raises(shaderbuild.PluginError, match=r"'extra'.*outside the output folder"):
        project.build()
    assert not (project.folder / "x").exists()


def test_an_exporters_options_are_checked(project):
    project.plugin(INDEX, exporters="INDEX")
    project.configure(PACKED + "[exports.index]\nfiel = 1")
    with pytest.raises(shaderbuild.UsageError, match=r"exports\.index: .*did you mean 'file'"):
        project.build()


def test_the_hook_follows_each_build_that_changed_the_manifest(project):
    project.plugin(HOOK)
    for text in ("third", "third", " third", "fourth"):
        project.shader("b", text)
        assert project.command("build", "--json").json["failed"] == 0
    assert (project.output / "calls").read_text().split() == ["third", "fourth"]


def test_a_hook_that_raised_runs_again(project):
    project.plugin(HOOK)
    refuse = project.write("out/refuse", "")
    run = project.command("build")
    assert run.code == 2 and "plugin 'extra'" in run.err and "not now" in run.err
    refuse.unlink()
    assert project.work() == (0, 0)
    assert (project.output / "calls").read_text().split() == ["third"]

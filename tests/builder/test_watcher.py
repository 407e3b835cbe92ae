"""Changes, look-ups and `shaderbuild.watch`."""

import threading
from pathlib import Path
from queue import SimpleQueue

import pytest

import shaderbuild
from processes import eventually
from toy_project import LISTING, PACKED

SAMPLE_PLUGIN = Path(__file__).parents[2] / "sample_project/tools/asset_pipeline.py"
SHADER = """\
struct Look { tint: vec4f }
override GAIN = 1.0;
@group(0) @binding(0) var<uniform> look: Look;
@fragment fn main() -> @location(0) vec4f { return look.tint * GAIN * 0.5; }
"""


def told(changes):
    return [(each.kind, each.artifact.entry_point, each.interface_changed) for each in changes]


def test_a_build_lists_what_differs_from_the_previous_manifest(project):
    assert [each.kind for each in project.build().changes] == ["added"] * 3
    assert project.build().changes == []
    project.manifest.write_bytes(project.manifest.read_bytes().replace(b'"stage"', b"", 1))
    assert [each.kind for each in project.build().changes] == ["added"] * 3
    project.shader("a", "first other")
    project.shader("b", "3rd")
    assert told(project.build().changes) == [("added", "other", True), ("removed", "second", True)]


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("0.5", "0.25", "can be swapped in"),
        ("1.0", "2.0", "can be swapped in"),
        ("@binding(0)", "@binding(1)", "needs new bindings"),
        ("{ tint", "{ fog: f32, tint", "needs new bindings"),
        ("@location(0)", "@location(1)", "needs new bindings"),
    ],
)
def test_the_samples_plugin_hears_whether_the_interface_changed(project, old, new, advice):
    tables = '[targets.text]\nformat = "hlsl"\n[exports.assets]'
    project.configure(tables, sources=["*.wgsl"], plugins=[str(SAMPLE_PLUGIN)])
    project.write("sky.wgsl", SHADER)
    project.build()
    project.write("sky.wgsl", SHADER.replace(old, new))
    assert f"text/sky.main {advice}\n" in project.command("build").out
    path = project.artifacts()[0]["path"]
    assert (project.output / "assets.tsv").read_text() == f"text/sky.main\t{path}\n"


def test_a_look_up_must_fit_one_artifact(project):
    table = '[[variants]]\nsources = ["shaders/b.toy"]\noverrides.size = [1, 2]'
    project.configure(PACKED + LISTING + table)
    result = project.build()
    assert result.find("shaders/a.toy", "second", target="packed").function == "packed_second"
    assert result.find("shaders/b.toy", target="listing", variant={"size": 2}).variant["size"] == 2
    with pytest.raises(LookupError, match=r"4 artifacts .* say which target and variant"):
        result.find("shaders/b.toy")
    with pytest.raises(LookupError, match="no artifacts"):
        result.find("shaders/a.toy", variant={"size": 2})


def test_a_watcher_calls_back_until_it_is_stopped(project, caplog):
    threads, changes = set(threading.enumerate()), SimpleQueue()

    def on_build(result):
        raise KeyError("the game's own fault")

    with shaderbuild.watch(project.config, changes.put, on_build=on_build) as watcher:
        assert [changes.get_nowait().kind for _ in range(3)] == ["added"] * 3
        project.write("next", "fourth").replace(project.folder / "shaders/b.toy")
        heard = [changes.get(timeout=60) for _ in range(2)]
        assert told(heard) == [("added", "fourth", True), ("removed", "third", True)]
        assert watcher.result.find("shaders/b.toy") == heard[0].artifact
        project.configure("")
        eventually(lambda: "nothing to build for" in caplog.text)
    assert "the game's own fault" in caplog.text
    eventually(lambda: set(threading.enumerate()) <= threads)


def test_the_first_builds_error_is_raised(project):
    project.configure("")
    with pytest.raises(shaderbuild.UsageError, match="nothing to build for"):
        shaderbuild.watch(project.config)

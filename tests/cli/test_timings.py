import itertools
import json

from command_line import command
from native import write


def test_the_trace_has_each_job_once_and_no_overlap(tmp_path):
    assert command("init", tmp_path).code == 0
    write(tmp_path, {f"shaders/{n}.wgsl": f"@fragment fn f{n}() {{}}" for n in range(3)})
    trace = tmp_path / "trace.json"

    def spans():
        assert command("build", "-c", tmp_path, "-j", 2, "--timings", trace).code == 0
        return [each for each in json.loads(trace.read_text())["traceEvents"] if each["ph"] == "X"]

    found = sorted(spans(), key=lambda span: (span["tid"], span["ts"], span["dur"]))
    names = [span["name"] for span in found]
    assert (
        sorted(span["cat"] for span in found) == ["build"] * 3 + ["compile"] * 4 + ["translate"] * 4
    )
    assert "translate shaders/1.wgsl" in names
    assert "compile shaders/1.wgsl: f1, for d3d12" in names
    for first, second in itertools.pairwise(found):
        assert first["tid"] != second["tid"] or first["ts"] + first["dur"] <= second["ts"]
    assert {span["cat"] for span in spans()} == {"build"}


def test_a_name_beyond_ascii_is_not_escaped(tmp_path):
    assert command("init", tmp_path).code == 0
    write(tmp_path, {"shaders/é.wgsl": "@fragment fn f() {}"})
    assert command("build", "-c", tmp_path, "--timings", tmp_path / "trace.json").code == 0
    assert "translate shaders/é.wgsl" in (tmp_path / "trace.json").read_text("utf-8")

import json
import os
import subprocess
import sys

import pytest

import shaderbuild
from command_line import command
from plugin_files import TOY_LANGUAGE
from shaderbuild.cli import main


def test_the_version_is_the_packages():
    assert command("--version").out == f"shaderbuild {shaderbuild.__version__}\n"


@pytest.mark.parametrize("words", [[], ["bulid"], ["check", "--jsn"]], ids=str)
def test_wrong_usage_exits_with_2(words):
    run = command(*words)
    assert run.code == 2
    assert run.err.startswith("usage: shaderbuild")


def test_a_traceback_is_shown_on_request(monkeypatch):
    monkeypatch.setenv("SHADERBUILD_TRACEBACK", "1")
    with pytest.raises(shaderbuild.UsageError):
        command("check", "gone.wgsl")


def test_a_reader_that_leaves_early_causes_no_traceback(tmp_path):
    (tmp_path / "a.toy").write_text("x" * 2**20)
    words = ["compile", "a.toy", "--format=listing", f"--plugin={TOY_LANGUAGE}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-m", "shaderbuild", *words], cwd=tmp_path, **pipes
    ) as p:
        p.stdout.close()
        assert p.stderr.read() == b""
    assert p.returncode == 141


def test_a_process_with_no_console_still_works(tmp_path, monkeypatch):
    (tmp_path / "a.wgsl").write_text("fn broken(")
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["check", str(tmp_path / "a.wgsl")]) == 1


def test_names_beyond_ascii_build_alike_in_an_ascii_locale(tmp_path):
    config = '[project]\nsources = ["*.wgsl"]\n[targets.text]\nformat = "wgsl"\n'
    (tmp_path / "shaderbuild.toml").write_text(config)
    (tmp_path / "é水.wgsl").write_text("@compute @workgroup_size(1) fn main() {}")
    assert command("build", "-c", tmp_path).code == 0
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def python(*words):
        words = [sys.executable, *words]
        return subprocess.run(words, cwd=tmp_path, env=plain, stdout=subprocess.PIPE, check=True)

    report = json.loads(python("-m", "shaderbuild", "build", "--json").stdout)
    assert (report["artifacts"], report["translated"], report["changed"]) == (1, 0, False)
    python("-c", "import shaderbuild; assert shaderbuild.build('shaderbuild.toml').ok")


def test_with_no_command_it_lists_them():
    assert "start a project in a folder" in command().err

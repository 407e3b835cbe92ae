"""Builds on a real Dask cluster, on loopback."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from nginx import nginx
from processes import eventually, is_running
from toy_project import PACKED, ToyProject

# Holds the first translation of `slow`, and has a version that a worker's environment can set.
PLUGIN = """
import os, pathlib, time

__version__ = os.environ.get("EDITION", "")

def stall(module, context):
    if module.functions[0].name == "slow" and (folder := os.environ.get("NOTES")):
        if not list(pathlib.Path(folder).glob("*.held")):
            pathlib.Path(folder, f"{os.getppid()} {os.getpid()}.held").touch()
            time.sleep(600)
"""
LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Farm(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.workers = {}

    def start(self, kind, *words, ready, **variables):
        log = self.folder / f"{kind}{len(self.workers)}.log"
        program = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *LOCAL, *words]
        environment = os.environ | {"NOTES": str(self.folder)} | variables
        with log.open("w") as file:
            process = subprocess.Popen(program, cwd=self.folder, stderr=file, env=environment)
        self.callback(process.wait)
        self.callback(process.kill)
        eventually(lambda: ready in log.read_text() or process.poll() is not None, 300)
        assert process.poll() is None, log.read_text()
        return process

    def open(self):
        self.start("scheduler", "--port=0", "--scheduler-file=where.json", ready="Scheduler at")
        where = self.folder / "where.json"
        eventually(lambda: where.exists() and where.read_text().rstrip().endswith("}"))
        self.address = json.loads(where.read_text())["address"]

    def hire(self, **variables):
        words = (self.address, "--no-nanny", "--nthreads=1", "--local-directory=.")
        process = self.start("worker", *words, ready="Registered to", **variables)
        self.workers[process.pid] = process


@pytest.fixture
def farm(tmp_path):
    (tmp_path / "farm").mkdir()
    with Farm(tmp_path / "farm") as farm:
        farm.open()
        yield farm


def game(folder, tables=""):
    project = ToyProject(folder, a="first +lib.txt", b="slow")
    project.write("lib.txt", "included")
    project.plugin(PLUGIN, transforms="Transform('stall', stall, targets=['listing'])")
    project.configure(PACKED + tables)
    return project


def test_a_worker_with_another_version_is_refused_and_one_that_dies_is_survived(farm, tmp_path):
    project = game(tmp_path / "game")
    farm.hire(EDITION="2")
    run = project.command("build", "--scheduler", farm.address)
    assert run.code == 2 and "is refused: it has another version of plugin 'extra'" in run.err

    farm.hire()
    farm.hire()
    project.shader("c", "crashes")
    with project.start("build", "--json", "--scheduler", farm.address) as process:
        held = eventually(lambda: next(farm.folder.glob("*.held"), None), 300)
        machine, child = map(int, held.stem.split())
        farm.workers[machine].send_signal(signal.SIGKILL)
        report = json.loads(process.communicate(timeout=300)[0])
    eventually(lambda: not is_running(child))
    crash, refusal = (each["message"] for each in report["diagnostics"])
    assert "crashed (exit code 70)" in crash and "is refused" in refusal
    assert project.entry_points() == ["first", "included", "slow"]


def test_a_local_a_distributed_and_a_cached_build_give_one_manifest(farm, tmp_path):
    def wesl_game(name, cache=""):
        project = ToyProject(tmp_path / name)
        project.write("lib/maths.wesl", "fn twice(x: f32) -> f32 { return x * super::k::K; }")
        project.write("lib/k.wgsl", "const K = 2.0;")
        project.write(
            "main.wesl",
            "@fragment fn main(@location(0) x: f32) -> @location(0) f32 {"
            "  @if(A) return maths::maths::twice(x); @else return x; }",
        )
        tables = 'libraries.maths = "lib"\n[targets.d3d12]\nformat = "dxil"\n'
        tables += '[[variants]]\nsources = ["main.wesl"]\nfeatures.A = [false, true]\n'
        project.configure(tables + cache, sources=["*.wesl"], plugins=[])
        return project

    farm.hire()
    with nginx(tmp_path) as server:
        cache = f'[cache]\nurl = "{server.url}"\ntimeout = 60'
        local, far, cached = wesl_game("local"), wesl_game("far", cache), wesl_game("cached", cache)
        assert local.work() == (2, 2)
        result = far.build(scheduler=farm.address)
        assert (result.translated, result.compiled, result.diagnostics) == (2, 2, [])
        assert cached.work() == (0, 0)
    assert local.manifest.read_bytes() == far.manifest.read_bytes() == cached.manifest.read_bytes()
    assert len(cached.artifacts()) == 2

"""Time the builder: a build with nothing to do, a save in `watch`, a cold build, and its growth.

`docs/building.md` gives the method. It needs Linux, for `/proc`.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import shaderbuild
from shaderbuild.pipeline.compilation import open_compiler
from shaderbuild.pipeline.host import default_host
from shaderbuild.pipeline.route import plan_route
from shaderbuild.pipeline.translation import compile_job

COMMAND = [sys.executable, "-c", "import sys; from shaderbuild.cli import main; sys.exit(main())"]
CONFIG = '[project]\nsources = ["shaders/**/*.wgsl"]\n[targets.d3d12]\nformat = "dxil"\n'
SHADER = """\
struct Particle { position: vec3f, life: f32, velocity: vec3f }
@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(1) var<uniform> attractors: array<vec4f, 8>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var particle = particles[id.x];
    for (var i = 0; i < 8; i++) {
        let way = attractors[i].xyz - particle.position;
        particle.velocity += normalize(way) * attractors[i].w / (dot(way, way) + NUMBER.5);
    }
    particle.position += particle.velocity;
    particle.life -= 0.016;
    particles[id.x] = particle;
}
"""


def _shader(number: int) -> str:
    return SHADER.replace("NUMBER", str(number))


def _project(folder: Path, count: int) -> Path:
    for number in range(count):
        path = folder / "shaders" / str(number % 20) / f"{number}.wgsl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_shader(number))
    (folder / "shaderbuild.toml").write_text(CONFIG)
    return folder


def _run(words: list[str], folder: Path) -> tuple[float, float]:
    """Seconds on the clock, and on the CPU in all its processes."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode and not done.stdout.endswith(" failed\n"):  # Some real shaders may fail.
        raise SystemExit(f"{words[-1]} in {folder} did not finish:\n{done.stderr}")
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _own_times(texts: list[str]) -> Iterator[tuple[float, float]]:
    """Each valid shader's CPU seconds in translation and in DXC, in this process."""
    host = default_host()
    route = plan_route(host, "dxil")
    assert route.compiler
    compile = open_compiler(host, route.compiler, None)
    for text in texts:
        start = time.process_time()
        try:
            translations = shaderbuild.translate(text, "hlsl")
        except shaderbuild.ShaderError:
            continue
        middle = time.process_time()
        for translation in translations:
            compile(compile_job(translation, route.compiler_options))
        yield middle - start, time.process_time() - middle


@contextmanager
def _watching(folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([*COMMAND, "watch", "--json"], cwd=folder, stdout=subprocess.PIPE) as p:
        try:
            assert p.stdout
            p.stdout.readline()
            yield p
        finally:
            p.terminate()


def _save(watcher: subprocess.Popen[bytes], folder: Path, number: int) -> float:
    """Seconds from a save to the line that follows the new manifest."""
    assert watcher.stdout
    start = time.perf_counter()
    (folder / "shaders" / "0" / "0.wgsl").write_text(_shader(number))
    if json.loads(watcher.stdout.readline())["compiled"] != 1:
        raise SystemExit("a save did not lead to one compile")
    return time.perf_counter() - start


def _footprint(pid: int) -> str:
    """Of a process and its children."""
    tasks = Path(f"/proc/{pid}/task").iterdir()
    children = [child for task in tasks for child in (task / "children").read_text().split()]
    places = [Path("/proc", str(each)) for each in (pid, *children)]
    pages = sum(int((place / "statm").read_text().split()[1]) for place in places)
    threads, files = (sum(len(os.listdir(p / part)) for p in places) for part in ("task", "fd"))
    return f"{pages * resource.getpagesize() / 2**20:.0f} MiB, {threads} threads, {files} files"


def _row(work: str, ours: float, reference: str, theirs: float) -> None:
    print(f"{work}: {ours * 1000:,.0f} ms; {reference}: {theirs * 1000:,.0f} ms; ", end="")
    print(f"ratio {ours / theirs:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="real shaders, for a cold build")
    parser.add_argument("--edits", type=int, default=1000, help="in one watch")
    arguments = parser.parse_args()
    build = [*COMMAND, "build"]
    with tempfile.TemporaryDirectory(prefix="shaderbuild-") as scratch:
        small, large = _project(Path(scratch, "small"), 100), _project(Path(scratch, "large"), 1000)
        tenth = _run(build, small)[1]
        _row("Cold build of 1,000 shaders (CPU)", _run(build, large)[1], "of 100", tenth)

        bare = [sys.executable, "-c", "pass"]
        pairs = [(_run(build, large)[0], _run(bare, large)[0]) for _ in range(30)]
        idle, start = map(min, zip(*pairs, strict=True))
        _row("Nothing to do, 1,000 shaders", idle, "a bare Python start", start)

        own = statistics.median(map(sum, _own_times([_shader(n) for n in range(30)])))
        with _watching(large) as watcher:
            saves = []
            for number in range(1000, 1050):
                time.sleep(0.2)
                saves.append(_save(watcher, large, number))
            _row("Save to manifest", statistics.median(saves), "translation and DXC", own)
            print(f"After 50 edits: {_footprint(watcher.pid)}", flush=True)
            for number in range(arguments.edits):
                _save(watcher, large, 2000 + number)
            print(f"After {arguments.edits:,} more: {_footprint(watcher.pid)}", flush=True)

        if arguments.folder:
            real = _project(
                Path(shutil.copytree(arguments.folder, f"{scratch}/real/shaders")).parent, 0
            )
            texts = [path.read_text("utf-8") for path in real.rglob("*.wgsl")]
            in_dxc = sum(seconds for _, seconds in _own_times(texts))
            _row(
                f"Cold build of {len(texts)} files (CPU)", _run(build, real)[1], "DXC alone", in_dxc
            )


if __name__ == "__main__":
    main()

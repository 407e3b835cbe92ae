"""Time WGSL -> HLSL over a folder of shaders, beside the `naga` command.

`python tools/run.py benchmark` runs this on the compiled and the interpreted build.
`docs/performance.md` gives the method.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

Timings = dict[str, tuple[float, float]]
"""Seconds on the clock and on the CPU, for each file that was accepted."""

LARGEST = 10
_WARM_UP = "@compute @workgroup_size(1) fn main() {}"
# naga's nearest match to our defaults: every feature allowed, and bounds checks on.
_NAGA_FLAGS = (
    *("--shader-model", "67"),
    *("--index-bounds-check-policy", "Restrict"),
    *("--image-load-bounds-check-policy", "Restrict"),
)


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _time_each(files: Sequence[str], convert: Callable[[str, str], bool]) -> Timings:
    """One file's time ends where the next begins, so that no garbage collection goes uncounted."""
    timings = {}
    with tempfile.TemporaryDirectory(prefix="shaderbuild-") as scratch:
        output = os.path.join(scratch, "output.hlsl")
        wall, cpu = time.perf_counter(), _cpu_seconds()
        for file in files:
            accepted = convert(file, output)
            wall_before, cpu_before, wall, cpu = wall, cpu, time.perf_counter(), _cpu_seconds()
            if accepted:
                timings[file] = (wall - wall_before, cpu - cpu_before)
    return timings


def time_naga(naga: str, files: Sequence[str]) -> Timings:
    def convert(file: str, output: str) -> bool:
        # Spawned as cheaply as Python can, since the cost counts as naga's.
        silence = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
        command = [naga, *_NAGA_FLAGS, file, output]
        return os.waitpid(os.posix_spawn(naga, command, {}, file_actions=silence), 0)[1] == 0

    return _time_each(files, convert)


def time_this_build(files: Sequence[str]) -> Timings:
    import shaderbuild

    def convert(file: str, output: str) -> bool:
        try:
            translations = shaderbuild.translate(Path(file).read_text("utf-8"), "hlsl")
        except shaderbuild.ShaderError:
            return False
        Path(output).write_text("".join(each.code for each in translations), "utf-8")
        return True

    shaderbuild.translate(_WARM_UP, "hlsl")
    return _time_each(files, convert)


def time_build(python: str, files: Sequence[str]) -> Timings:
    """In a fresh process, so that no round gains from an earlier one."""
    command = [python, "-P", __file__, "--serve"]
    reply = subprocess.run(command, input=json.dumps(files), stdout=subprocess.PIPE, text=True)
    if reply.returncode:
        sys.exit(f"{python} could not translate the shaders")
    return {file: (wall, cpu) for file, (wall, cpu) in json.loads(reply.stdout).items()}


def kind_of_build(python: str) -> str:
    program = "import shaderbuild.ir.types as module; print(module.__file__)"
    file = subprocess.check_output([python, "-P", "-c", program], text=True).strip()
    return "interpreted" if file.endswith(".py") else "compiled"


def best_of(rounds: Sequence[Timings]) -> Timings:
    return {
        file: (min(each[file][0] for each in rounds), min(each[file][1] for each in rounds))
        for file in rounds[0]
    }


def report(title: str, files: Sequence[str], results: dict[str, Timings]) -> None:
    size = sum(map(os.path.getsize, files))
    print(f"\n{title}: {len(files)} files, {size / 1e6:.2f} MB")
    print(f"{'':26}{'clock':>10}{'ratio':>8}{'CPU':>10}{'ratio':>8}")
    totals = {
        name: [sum(timings[file][column] for file in files) for column in (0, 1)]
        for name, timings in results.items()
    }
    peer = totals["naga"]
    for name, own in totals.items():
        cells = "".join(f"{own[n]:9.3f}s{own[n] / peer[n]:8.2f}" for n in (0, 1))
        print(f"{name:26}{cells}")


def main() -> None:
    if sys.argv[1:] == ["--serve"]:
        json.dump(time_this_build(json.load(sys.stdin)), sys.stdout)
        return
    beside_checkout = Path(__file__).resolve().parents[2] / "shared" / "corpus"
    corpus = Path(os.environ.get("SHADERBUILD_CORPUS", beside_checkout))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=corpus / "real")
    parser.add_argument("--naga", default="naga", help="from `cargo install naga-cli`")
    parser.add_argument("--python", action="append", help="of a build to time; may be repeated")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    naga = shutil.which(arguments.naga)
    files = sorted(map(str, arguments.folder.rglob("*.wgsl")))
    if naga is None:
        parser.error("naga was not found; run `cargo install naga-cli`, or give --naga")
    if not files or arguments.rounds < 1:
        parser.error(f"nothing to time: {len(files)} .wgsl files, {arguments.rounds} rounds")

    sides: dict[str, Callable[[Sequence[str]], Timings]] = {"naga": partial(time_naga, naga)}
    for python in arguments.python or [sys.executable]:
        name = f"shaderbuild, {kind_of_build(python)}"
        sides[f"{name} #{len(sides)}" if name in sides else name] = partial(time_build, python)
    rounds = [{name: side(files) for name, side in sides.items()} for _ in range(arguments.rounds)]
    results = {name: best_of([each[name] for each in rounds]) for name in sides}

    print(f"naga {subprocess.check_output([naga, '--version'], text=True).strip()}")
    print(f"Of {len(files)} files:", "; ".join(f"{n} accepts {len(t)}" for n, t in results.items()))
    shared = [file for file in files if all(file in timings for timings in results.values())]
    if not shared:
        sys.exit("no file was accepted by all")
    report("Accepted by all", shared, results)
    report("The largest", sorted(shared, key=os.path.getsize)[-LARGEST:], results)


if __name__ == "__main__":
    main()

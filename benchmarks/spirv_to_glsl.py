"""Time SPIR-V -> Vulkan GLSL over a folder of `.spv` files, beside the `spirv-cross` command.

Run it with the Python of the build to time. Each file's least CPU time over the rounds counts.
SPIRV-Cross's includes the start of its process, and ours leaves out the imports.
"""

from __future__ import annotations

import argparse
import os
import resource
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import shaderbuild

LARGEST = 10


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def _with_spirv_cross(program: str, file: Path, output: Path) -> bool:
    silence = [(os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    command = [program, "-V", "--version", "460", "--output", str(output), str(file)]
    return os.waitpid(os.posix_spawn(program, command, {}, file_actions=silence), 0)[1] == 0


def _with_shaderbuild(file: Path, output: Path) -> bool:
    options = {"vulkan": True, "version": 460, "keep_overrides": True}
    try:
        translations = shaderbuild.translate(file.read_bytes(), "glsl", options=options)
    except shaderbuild.ShaderError:
        return False
    output.write_text("".join(each.code for each in translations), "utf-8")
    return True


def _time(
    files: list[Path], convert: Callable[[Path, Path], bool], rounds: int
) -> dict[Path, float]:
    best: dict[Path, float] = {}
    with tempfile.TemporaryDirectory(prefix="shaderbuild-") as scratch:
        for file in files * rounds:
            start = _cpu_seconds()
            if convert(file, Path(scratch, "output.glsl")):
                seconds = _cpu_seconds() - start
                best[file] = min(seconds, best.get(file, seconds))
    return best


def main() -> None:
    beside_checkout = Path(__file__).resolve().parents[2] / "shared" / "corpus"
    corpus = Path(os.environ.get("SHADERBUILD_CORPUS", beside_checkout))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=corpus / "spirv")
    parser.add_argument("--spirv-cross", default="spirv-cross")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    program, files = shutil.which(arguments.spirv_cross), sorted(arguments.folder.rglob("*.spv"))
    if program is None:
        parser.error("spirv-cross was not found; install it, or give --spirv-cross")
    peer = _time(files, partial(_with_spirv_cross, program), arguments.rounds)
    own = _time(files, _with_shaderbuild, arguments.rounds)
    shared = sorted(peer.keys() & own.keys(), key=os.path.getsize)
    if not shared:
        parser.error(f"none of {len(files)} .spv files was accepted by both")
    for title, chosen in [("Accepted by both", shared), ("The largest", shared[-LARGEST:])]:
        theirs, ours = (sum(side[file] for file in chosen) for side in (peer, own))
        size = sum(map(os.path.getsize, chosen)) / 1e6
        print(f"{title}: {len(chosen)} files, {size:.2f} MB")
        print(f"  spirv-cross {theirs:.3f} s, shaderbuild {ours:.3f} s, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()

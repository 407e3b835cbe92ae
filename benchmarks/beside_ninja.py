"""Time whole builds to DXIL beside what a team would script: Ninja, naga and a DXC process each.

`docs/performance.md` gives the method. It needs Linux, a C compiler, Ninja and the naga command.
"""

from __future__ import annotations

import argparse
import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import shaderbuild
from shaderbuild.pipeline.host import default_host
from shaderbuild.pipeline.route import plan_route
from shaderbuild.pipeline.translation import compile_job
from shaderbuild_compilers.dxc.arguments import arguments_for
from shaderbuild_compilers.dxc.search import is_library, search

BUILD = [sys.executable, "-P", "-m", "shaderbuild", "build"]
NINJA = ["ninja", "-k0", f"-j{len(os.sched_getaffinity(0))}"]
CONFIG = '[project]\nsources = ["*.wgsl"]\n[targets.d3d12]\nformat = "dxil"\n'
RULES = """\
rule naga
  command = {naga} --shader-model 62 --index-bounds-check-policy Restrict $
    --image-load-bounds-check-policy Restrict $in $out
rule dxc
  command = {dxc} $out $in $flags
"""
FEATURES = [f"F{number}" for number in range(10)]
SHARED = "fn wobble(x: vec4f) -> vec4f { return sin(x * NUMBER) + x.yzwx; }\n"
MATERIAL = """\
@group(0) @binding(0) var<uniform> tints: array<vec4f, 10>;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    var colour = textureSample(picture, linear, uv);
STEPS
    return colour;
}
"""


def _seconds(words: list[str], folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(words, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def _edges(stem: str, text: str, hlsl: str = "") -> dict[str, str]:
    """Ninja's statement for each entry point's DXIL, by its name, with the flags that we use."""
    route, edges = plan_route(default_host(), "dxil"), {}
    for number, each in enumerate(shaderbuild.translate(text, "hlsl")):
        flags = arguments_for("dxil", compile_job(each, route.compiler_options))
        # naga adds an underscore to a name that ends in a digit or that HLSL reserves.
        flags[flags.index("-E") + 1] = each.entry_point + "_" * (f" {each.entry_point}_(" in hlsl)
        name = f"{stem}.{number}.dxil"
        edges[name] = f"build {name}: dxc {stem}.hlsl\n  flags = {' '.join(flags)}\n"
    return edges


def _write_ninja(folder: Path, rules: str, edges: dict[str, dict[str, str]]) -> None:
    steps = (f"build {s}.hlsl: naga {s}.wgsl\n{''.join(own.values())}" for s, own in edges.items())
    (folder / "build.ninja").write_text(rules + "".join(steps))


def _row(work: str, ours: list[float], theirs: list[float]) -> None:
    print(f"{work}: {min(ours):.2f} s; Ninja: {min(theirs):.2f} s; ", end="")
    print(f"ratio {min(ours) / min(theirs):.2f}", flush=True)


def cold_build(folder: Path, rules: str, sources: list[Path], rounds: int) -> None:
    texts = {f"s{number}": path.read_text("utf-8") for number, path in enumerate(sources)}
    for stem, text in texts.items():
        (folder / f"{stem}.wgsl").write_text(text, "utf-8")
    # A first try of each step shows which files both sides accept.
    _write_ninja(folder, rules, {stem: {} for stem in texts})
    subprocess.run(NINJA, cwd=folder, capture_output=True)
    edges = {}
    for path in folder.glob("*.hlsl"):
        try:
            edges[path.stem] = _edges(path.stem, texts[path.stem], path.read_text("utf-8"))
        except shaderbuild.ShaderError:
            continue
    _write_ninja(folder, rules, edges)
    subprocess.run(NINJA, cwd=folder, capture_output=True)
    edges = {s: own for s, own in edges.items() if all((folder / name).exists() for name in own)}
    for stem in texts.keys() - edges.keys():
        (folder / f"{stem}.wgsl").unlink()
    _write_ninja(folder, rules, edges)
    (folder / "shaderbuild.toml").write_text(CONFIG)
    ours, theirs = [], []
    for _ in range(rounds):
        shutil.rmtree(folder / "build", ignore_errors=True)
        _seconds(["ninja", "-t", "clean"], folder)
        ours.append(_seconds(BUILD, folder))
        theirs.append(_seconds(NINJA, folder))
    _row(f"Cold build of the {len(edges)} files that both accept", ours, theirs)


def shared_edit(folder: Path, rules: str, rounds: int) -> None:
    """Of 1,024 variants that all differ, the 32 with the first five features call `wobble`."""
    steps = {name: f"colour = colour * tints[{name[1]}] + colour.wxyz;" for name in FEATURES}
    steps[" && ".join(FEATURES[:5])] = "colour = wobble(colour);"
    gated = "\n".join(f"@if({condition}) {step}" for condition, step in steps.items())
    switches = ", ".join(f"{name} = [false, true]" for name in FEATURES)
    variants = f'[[variants]]\nsources = ["main.wesl"]\nfeatures = {{ {switches} }}\n'
    (folder / "shaderbuild.toml").write_text(CONFIG.replace("*.wgsl", "main.wesl") + variants)
    imported = "import package::common::wobble;\n"
    (folder / "main.wesl").write_text(imported + MATERIAL.replace("STEPS", gated))
    expanded = []
    for values in itertools.product([False, True], repeat=len(FEATURES)):
        on = set(itertools.compress(FEATURES, values))
        kept = [step for gate, step in steps.items() if on.issuperset(re.findall(r"\w+", gate))]
        expanded.append(MATERIAL.replace("STEPS", "\n".join(kept)))
    flags = _edges("STEM", expanded[0])["STEM.0.dxil"]
    edges = {f"v{n}": {"": flags.replace("STEM", f"v{n}")} for n in range(len(expanded))}
    _write_ninja(folder, rules, edges)
    ours, theirs = [], []
    for number in range(rounds + 1):
        shared = SHARED.replace("NUMBER", str(number + 2))
        (folder / "common.wesl").write_text(shared)
        for index, text in enumerate(expanded):
            (folder / f"v{index}.wgsl").write_text(shared + text)
        ours.append(_seconds(BUILD, folder))
        # Ninja has nothing from an earlier build to use, so it needs no first one.
        theirs.append(_seconds(NINJA, folder) if number else 0)
    _row("An edit that 32 of 1,024 variants reach", ours[1:], theirs[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="real WGSL, for the cold build")
    parser.add_argument("--naga", default=shutil.which("naga"), help="the naga command")
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    library = search(None)[0]
    if not arguments.naga or library is None or not is_library(library):
        sys.exit("this needs the naga command, and DXC as a library")
    with tempfile.TemporaryDirectory(prefix="shaderbuild-") as scratch:
        dxc, cold, edited = (Path(scratch, name) for name in ("dxc", "cold", "edited"))
        Path(scratch, "libdxcompiler.so").symlink_to(library)  # The name that it is loaded by.
        source, place = Path(__file__).with_name("dxc.c"), f"-Wl,-rpath,{scratch}"
        subprocess.run(["cc", "-O2", "-o", dxc, source, library, place], check=True)
        rules = RULES.format(naga=os.path.abspath(arguments.naga), dxc=dxc)
        cold.mkdir()
        cold_build(cold, rules, sorted(arguments.folder.rglob("*.wgsl")), arguments.rounds)
        edited.mkdir()
        shared_edit(edited, rules, arguments.rounds)


if __name__ == "__main__":
    main()

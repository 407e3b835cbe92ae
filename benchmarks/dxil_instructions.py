"""Count the DXIL instructions of our HLSL and of naga's, over a folder of WGSL.

Both have bounds checks on, and go through the same DXC at -O3. Only the entry points that both
translate and that DXC accepts from both are counted. `docs/performance.md` gives the figures.
"""

from __future__ import annotations

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import shaderbuild
from shaderbuild_compilers.dxc.library import Library
from shaderbuild_compilers.dxc.search import is_library, search

_PROFILES = {"vertex": "vs", "fragment": "ps", "compute": "cs"}
_NAGA_FLAGS = (
    *("--shader-model", "62"),
    *("--index-bounds-check-policy", "Restrict"),
    *("--image-load-bounds-check-policy", "Restrict"),
)
_INSTRUCTION = re.compile(r"^  (?!%\S+ = extractvalue)[%a-z]", re.MULTILINE)
"""An `extractvalue` only names a part of a call's result."""
_WORST = 8


def count(dxc: Library, code: str, function: str, stage: str) -> int | None:
    flags = ["-T", f"{_PROFILES[stage]}_6_2", "-E", function, "-O3", "-enable-16bit-types"]
    binary, _ = dxc.run(code.encode(), flags)
    return len(_INSTRUCTION.findall(dxc.disassemble(binary))) if binary else None


def nagas_hlsl(naga: str, file: Path) -> str | None:
    with tempfile.TemporaryDirectory(prefix="shaderbuild-") as scratch:
        output = Path(scratch, "output.hlsl")
        done = subprocess.run([naga, *_NAGA_FLAGS, file, output], capture_output=True)
        return output.read_text("utf-8") if done.returncode == 0 else None


def measure(dxc: Library, naga: str, file: Path) -> dict[str, tuple[int, int]]:
    """Our count and naga's, by entry point."""
    theirs = nagas_hlsl(naga, file)
    if theirs is None:
        return {}
    try:
        translations = shaderbuild.translate(file.read_text("utf-8"), "hlsl")
    except shaderbuild.ShaderError:
        return {}
    counts = {}
    for each in translations:
        # naga adds an underscore to a name that ends in a digit or that HLSL reserves.
        name = each.entry_point + "_" * (f" {each.entry_point}_(" in theirs)
        other = count(dxc, theirs, name, each.stage)
        ours = other and count(dxc, each.code, each.function, each.stage)
        if ours and other:
            counts[each.entry_point] = ours, other
    return counts


def report(title: str, pairs: list[tuple[int, int]]) -> None:
    ours, theirs = sum(a for a, _ in pairs), sum(b for _, b in pairs)
    median = statistics.median(a / b for a, b in pairs)
    print(f"{title:24}{len(pairs):8}{ours:10}{theirs:10}{ours / theirs:8.2f}{median:8.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--naga", default=shutil.which("naga"), help="the naga command")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    arguments = parser.parse_args()
    path = search(None)[0]
    if not arguments.naga or path is None or not is_library(path):
        sys.exit("this needs the naga command, and DXC as a library")
    dxc, folder = Library(path), arguments.folder
    counts = {
        (file.relative_to(folder), name): pair
        for file in sorted(folder.rglob("*.wgsl"))[:: arguments.every]
        for name, pair in measure(dxc, arguments.naga, file).items()
    }
    if not counts:
        sys.exit(f"no shader in {folder} was compiled from both")
    print(f"{'':24}{'entries':>8}{'ours':>10}{'naga':>10}{'ratio':>8}{'median':>8}")
    for group in sorted({file.parts[0] for file, _ in counts}):
        report(group, [pair for (file, _), pair in counts.items() if file.parts[0] == group])
    report("all", list(counts.values()))
    print("\nThe most instructions over naga's:")
    ranked = sorted(counts.items(), key=lambda item: item[1][1] - item[1][0])
    for (file, name), (ours, theirs) in ranked[:_WORST]:
        print(f"{ours:8}{theirs:8}  {file.as_posix()} {name}")


if __name__ == "__main__":
    main()

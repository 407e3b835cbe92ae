"""Count the DXIL instructions of our HLSL and of naga's.

Both have bounds checks on, and go through the same DXC at -O3. Only the entry points that both
translate and that DXC accepts from both are counted.
"""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from beside_ninja import library, nagas_name
from rows import CORPUS, NAGA_CHECKS, Bench, Row, real_shaders

import shaderbuild

_PROFILES = {"vertex": "vs", "fragment": "ps", "compute": "cs"}
_INSTRUCTION = re.compile(r"^  (?!%\S+ = extractvalue)[%a-z]", re.MULTILINE)
"""An `extractvalue` only names a part of a call's result."""


def _count(code: str, function: str, stage: str) -> int | None:
    flags = ["-T", f"{_PROFILES[stage]}_6_2", "-E", function, "-O3", "-enable-16bit-types"]
    binary, _ = library().run(code.encode(), flags)
    return len(_INSTRUCTION.findall(library().disassemble(binary))) if binary else None


def _counts(bench: Bench, file: Path) -> Iterator[tuple[int, int]]:
    """Our count and naga's, for each entry point."""
    output = bench.scratch / "output.hlsl"
    command = [bench.naga, "--shader-model", "62", *NAGA_CHECKS, str(file), str(output)]
    if subprocess.run(command, capture_output=True).returncode:
        return
    try:
        translations = shaderbuild.translate(file.read_text("utf-8"), "hlsl")
    except shaderbuild.ShaderError:
        return
    theirs = output.read_text("utf-8")
    for each in translations:
        other = _count(theirs, nagas_name(each.entry_point, theirs), each.stage)
        if other and (ours := _count(each.code, each.function, each.stage)):
            yield ours, other


def _row(work: str, pairs: list[tuple[int, int]]) -> Row:
    ours, theirs = map(sum, zip(*pairs, strict=True))
    return Row(f"{work}, {len(pairs)} entry points", ours, "naga's", theirs, unit="")


def rows(bench: Bench) -> Iterator[Row]:
    projects: dict[str, list[tuple[int, int]]] = {}
    for file in real_shaders():
        for pair in _counts(bench, file):
            projects.setdefault(file.relative_to(CORPUS / "real").parts[0], []).append(pair)
    pairs = [pair for each in projects.values() for pair in each]
    yield _row("DXIL instructions", pairs)
    ours, theirs = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
    yield Row("The entry point of median ratio", ours, "naga's", theirs, unit="")
    each_project = (_row(f"The worst project, {name}", each) for name, each in projects.items())
    yield max(each_project, key=lambda row: row.ours / row.theirs)

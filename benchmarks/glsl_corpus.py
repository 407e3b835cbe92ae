"""Translate the WGSL corpus to each GLSL version, and count what glslang accepts.

    python benchmarks/glsl_corpus.py [--versions 460 300es vulkan] [--every N] [--list] [PATH...]

A file is valid if glslang accepts every entry point, refused if translation ends in an error about
the source, and invalid otherwise. Rows marked `tint_glsl=skip` or `override_required` are left out.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from shaderbuild import ShaderbuildError, ShaderError
from shaderbuild.pipeline.compilation import run_compiler
from shaderbuild.pipeline.host import default_host
from shaderbuild.pipeline.route import Route, plan_route
from shaderbuild.pipeline.shader import Shader
from shaderbuild.pipeline.translation import compile_job

VERSIONS = ["vulkan", "460", "330", "310es", "300es", "100es"]
Verdict = tuple[str, str]
"""One of "valid", "unvalidated", "refused" and "invalid", and the cause."""


def corpus_paths(corpus: Path) -> list[str]:
    with open(corpus / "index.tsv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [
        row["path"]
        for row in rows
        if row["set"] in ("wgsl", "real")
        and "tint_glsl=skip" not in row["note"]
        and "override_required" not in row["features"]
    ]


def route_of(version: str, options: Mapping[str, Any] | None = None) -> Route:
    """`version` is such as "460", "300es", or "vulkan", which is compiled to SPIR-V."""
    if version == "vulkan":
        return plan_route(default_host(), "spirv", {"compiler": "glslang", **(options or {})})
    own = {"version": int(version.removesuffix("es")), "es": version.endswith("es")}
    return plan_route(default_host(), "glsl", {**own, **(options or {})})


def judge(shader: Shader, route: Route) -> Verdict:
    assert route.compiler
    verdict = "valid"
    for entry_point in shader.select(None):
        try:
            translation = shader.translate(route, entry_point)
        except ShaderError as error:
            first = error.diagnostics[0]
            return ("refused" if first.line else "invalid"), first.message
        except ShaderbuildError as error:
            return "invalid", str(error)
        job = compile_job(translation, route.compiler_options)
        compiled = run_compiler((), route.compiler.name, None, job)
        if compiled.binary is None:
            return "invalid", next(m.message for m in compiled.messages if m.severity == "error")
        verdict = verdict if compiled.validated else "unvalidated"
    return verdict, ""


def sweep(
    corpus: Path, paths: Iterable[str], routes: Mapping[str, Route]
) -> dict[str, dict[str, Verdict]]:
    """Each file's verdict on each route. A file is read once."""
    verdicts: dict[str, dict[str, Verdict]] = {name: {} for name in routes}
    for path in paths:
        shader = Shader.from_bytes(default_host(), path, (corpus / path).read_bytes())
        for name, route in routes.items():
            verdicts[name][path] = judge(shader, route)
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("paths", nargs="*", help="files of the corpus; by default, all")
    parser.add_argument("--versions", nargs="+", default=VERSIONS)
    parser.add_argument("--options", type=json.loads, default={}, help="further options, as JSON")
    parser.add_argument("--every", type=int, default=1, help="take one file in so many")
    parser.add_argument("--list", action="store_true", help="name each file that is not valid")
    arguments = parser.parse_args()
    default = Path(__file__).resolve().parents[2] / "shared" / "corpus"
    corpus = Path(os.environ.get("SHADERBUILD_CORPUS", default))
    paths = arguments.paths or corpus_paths(corpus)[:: arguments.every]
    routes = {version: route_of(version, arguments.options) for version in arguments.versions}
    invalid = 0
    for version, verdicts in sweep(corpus, paths, routes).items():
        counts = Counter(verdict for verdict, _ in verdicts.values())
        shown = ", ".join(
            f"{counts[k]} {k}" for k in ("valid", "unvalidated", "refused", "invalid")
        )
        print(f"{version}: {shown} of {len(paths)} ({counts['valid'] / len(paths):.2%} valid)")
        for path, (verdict, cause) in verdicts.items():
            if verdict == "invalid" or (arguments.list and verdict != "valid"):
                print(f"  {version} {verdict} {path}: {cause}")
        invalid += counts["invalid"]
    return 1 if invalid else 0


if __name__ == "__main__":
    sys.exit(main())

"""Compare the two ways from WGSL to SPIR-V: HLSL with DXC, and Vulkan GLSL with glslang.

    python benchmarks/spirv_routes.py [--every N]

For each, it counts the files of the corpus whose every entry point `spirv-val` accepts, and over
the files that both take, sums the processor time and the binaries' sizes. It then runs the
known-answer cases through each on the device.
"""

from __future__ import annotations

import argparse
import csv
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from shaderbuild import ShaderError
from shaderbuild.builder.config import Target
from shaderbuild.pipeline.compilation import run_compiler
from shaderbuild.pipeline.host import default_host
from shaderbuild.pipeline.route import plan_route
from shaderbuild.pipeline.shader import Shader
from shaderbuild.pipeline.translation import compile_job
from shaderbuild.testing.conformance import find_cases
from shaderbuild.testing.session import Session, Settings
from shaderbuild.workers import Pool, WorkerError
from shaderbuild_compilers.glslang.search import private_program

COMPILERS = ("dxc_spirv", "glslang")


@dataclass
class Result:
    fault: str = ""
    translating: float = 0
    compiling: float = 0
    size: int = 0


def measure(path: str, compiler: str) -> Result:
    route, result = plan_route(default_host(), "spirv", {"compiler": compiler}), Result()
    try:
        start = time.process_time()
        shader = Shader.from_bytes(default_host(), path, Path(path).read_bytes())
        translations = [shader.translate(route, name) for name in shader.select(None)]
        result.translating = time.process_time() - start
    except ShaderError as error:
        return Result(error.diagnostics[0].message)
    for translation in translations:
        start = time.process_time()
        compiled = run_compiler(
            (), compiler, None, compile_job(translation, route.compiler_options)
        )
        result.compiling += time.process_time() - start
        if compiled.binary is None:
            return Result(next(m.message for m in compiled.messages if m.severity == "error"))
        result.size += len(compiled.binary)
        command = [str(private_program("spirv-val")), "--target-env", "vulkan1.1", "-"]
        checked = subprocess.run(command, input=compiled.binary, capture_output=True)
        if checked.returncode:
            return Result(checked.stderr.decode(errors="replace").partition("\n")[0])
    return result


def sweep(corpus: Path, paths: list[str], compiler: str) -> dict[str, Result]:
    results = {}
    with Pool(1) as pool:
        for path in paths:
            try:
                results[path] = pool.submit(
                    measure, str(corpus / path), compiler, timeout=300
                ).result()
            except WorkerError as error:
                results[path] = Result(str(error))
    return results


def run_cases(compiler: str) -> str:
    session = Session(None, Settings(references=()), [Target("", "spirv", {"compiler": compiler})])
    try:
        outcomes = [session.run(case) for case in find_cases()]
    finally:
        session.close()
    statuses = [outcome.status for outcome in outcomes]
    counts = ", ".join(f"{statuses.count(each)} {each}" for each in sorted(set(statuses)))
    failed = [f"\n    {each.file} {each.name}" for each in outcomes if each.status == "failed"]
    return counts + "".join(failed)


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("--every", type=int, default=1, help="take one file in so many")
    every = parser.parse_args().every
    default = Path(__file__).resolve().parents[2] / "shared" / "corpus"
    corpus = Path(os.environ.get("SHADERBUILD_CORPUS", default))
    with open(corpus / "index.tsv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    rows = [row for row in rows if "override_required" not in row["features"]]
    for name in ("real", "wgsl"):
        paths = [row["path"] for row in rows if row["set"] == name][::every]
        results = {compiler: sweep(corpus, paths, compiler) for compiler in COMPILERS}
        shared = [path for path in paths if not any(results[c][path].fault for c in COMPILERS)]
        for compiler, each in results.items():
            faults = {path: result.fault for path, result in each.items() if result.fault}
            print(
                f"corpus/{name}, {compiler}: {len(paths) - len(faults)} of {len(paths)} valid; "
                f"translating {sum(each[path].translating for path in shared):.1f} s, "
                f"compiling {sum(each[path].compiling for path in shared):.1f} s, "
                f"{sum(each[path].size for path in shared) // 1000} kB",
                flush=True,
            )
            for path, fault in faults.items():
                print(f"    {path}: {fault[:160]}")
    for compiler in COMPILERS:
        print(f"cases, {compiler}: {run_cases(compiler)}", flush=True)


if __name__ == "__main__":
    # A worker finds its job by the name of the module.
    sys.path.insert(0, str(Path(__file__).parent))
    import spirv_routes

    spirv_routes.main()

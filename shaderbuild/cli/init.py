"""`shaderbuild init`."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from shaderbuild.builder.globs import expand
from shaderbuild.builder.snapshot import CONFIG_NAME
from shaderbuild.errors import UsageError

_CONFIG = """\
[project]
sources = ["{prefix}**/*.wgsl"]
root = "{root}"
output = "build/shaders"

[targets.d3d12]
format = "dxil"

# [targets.vulkan]
# format = "spirv"
"""

_SHADER = """\
@group(0) @binding(0) var<storage, read_write> values: array<u32>;

override FACTOR: u32 = 2;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&values) {
        values[id.x] *= FACTOR;
    }
}
"""

_TEST = """\
shader = "scale.wgsl"

[[test]]
name = "each value is doubled"
entry_point = "main"
dispatch = [1, 1, 1]
inputs.values = [1, 2, 3, 4]
expect.values = [2, 4, 6, 8]
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default=".", help="made if it is missing (.)")


def run(arguments: argparse.Namespace) -> int:
    folder = Path(arguments.folder)
    if os.path.lexists(folder / CONFIG_NAME):
        raise UsageError(f"{folder / CONFIG_NAME} already exists")
    shaders = expand(os.path.abspath(folder), "**/*.wgsl")
    if all(name.startswith("shaders/") for name in shaders):
        files = {CONFIG_NAME: _CONFIG.format(prefix="shaders/", root="shaders")}
    else:
        files = {CONFIG_NAME: _CONFIG.format(prefix="", root=".")}
    if not shaders:
        files = {"shaders/scale.wgsl": _SHADER, "shaders/scale.test.toml": _TEST} | files
    for name, text in files.items():
        path = folder / name
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            print(f"wrote {path}")
    place = "" if folder == Path() else f" in {folder}"
    print(f"next, run `shaderbuild build` or `shaderbuild watch`{place}")
    return 0

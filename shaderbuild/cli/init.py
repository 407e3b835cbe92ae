"""`shaderbuild init`."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from shaderbuild.builder.tracking.globs import expand
from shaderbuild.builder.tracking.snapshot import CONFIG_NAME
from shaderbuild.errors import UsageError
from shaderbuild.pipeline.host import default_host

_CONFIG = """\
[project]
sources = [{globs}]
root = "{root}"  # where `import package::` starts, and where tests are found
output = "build/shaders"

[targets.d3d12]
format = "dxil"

# [targets.vulkan]
# format = "spirv"

# [[variants]]
# sources = ["{prefix}scale.wgsl"]
# overrides = {{ FACTOR = [2, 3] }}

# [exports.c]  # headers for C and C++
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
    shaders = _shaders_in(folder)
    root = "shaders" if all(name.startswith("shaders/") for name in shaders) else "."
    prefix = "shaders/" * (root != ".")
    suffixes = {os.path.splitext(name)[1] for name in shaders} or {".wgsl"}
    endings = sorted({".w[eg]sl" if each in (".wgsl", ".wesl") else each for each in suffixes})
    globs = ", ".join(f'"{prefix}**/*{ending}"' for ending in endings)
    files = {CONFIG_NAME: _CONFIG.format(globs=globs, prefix=prefix, root=root)}
    if not shaders:
        files = {"shaders/scale.wgsl": _SHADER, "shaders/scale.test.toml": _TEST} | files
    for name, text in files.items():
        path = folder / name
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            print(f"wrote {path}")
    place = "" if folder == Path() else f" in {folder}"
    print(f"next, run `shaderbuild build`, `watch` or `test`{place}")
    return 0


def _shaders_in(folder: Path) -> list[str]:
    """Binaries are left out, since they are more likely another tool's output than sources."""
    front_ends = default_host().front_ends.values()
    suffixes = {suffix for each in front_ends if not each.binary for suffix in each.suffixes}
    names = expand(os.path.abspath(folder), "**", [os.path.abspath(folder / "build")])
    return [name for name in names if os.path.splitext(name)[1].lower() in suffixes]

"""The tests must run on the build that `tools/run.py` says they do."""

import os
import subprocess
import sys
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PLUGINS = ["wgsl", "spirv", "dxil", "transforms", "hlsl.writer", "glsl.writer"]
PACKAGES = ["shaderbuild.ir", "shaderbuild.lowering", *(f"shaderbuild_{name}" for name in PLUGINS)]


def sources_of(package):
    folder = Path(import_module(package).__file__).parent
    return {path for path in folder.rglob("*.py") if path.stem not in ("__init__", "hooks")}


def is_compiled(source):
    return any(source.with_suffix(suffix).is_file() for suffix in EXTENSION_SUFFIXES)


@pytest.mark.parametrize("package", PACKAGES)
def test_a_build_is_wholly_compiled_or_wholly_interpreted(package):
    kind = "compiled" if any(map(is_compiled, sources_of("shaderbuild.ir"))) else "interpreted"
    assert kind == os.environ.get("EXPECTED_BUILD", kind)
    assert [s for s in sources_of(package) if is_compiled(s) != (kind == "compiled")] == []


def test_the_checkout_holds_no_binary_that_would_win_over_its_source():
    sources = [path for top in ("shaderbuild", "plugins") for path in (ROOT / top).rglob("*.py")]
    assert sources
    assert list(filter(is_compiled, sources)) == []


def test_python_started_in_the_checkout_takes_nothing_of_an_installed_wheel():
    program = (
        "import shaderbuild; shaderbuild.translate('', 'hlsl')\n"
        "import shaderbuild_wgsl.reader.read as plugin; print(plugin.__file__)"
    )
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONSAFEPATH"}
    run = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert Path(run.stdout.strip()) == ROOT / "plugins/shaderbuild_wgsl/reader/read.py", run.stderr

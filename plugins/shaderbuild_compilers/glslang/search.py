"""Find glslang: a configured path, then `shaderbuild setup`'s copy, then an executable on PATH."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from shaderbuild.plugin import PrivateCopy, ToolStatus
from shaderbuild_compilers.libraries import is_library

VARIABLE = "SHADERBUILD_GLSLANG"
PRIVATE = PrivateCopy("glslang", "glslang", ("glslang >=16,<17", "spirv-tools"))

_FIX = "run: shaderbuild setup"
_VARIABLES = (VARIABLE, "SHADERBUILD_TOOLS", "XDG_DATA_HOME", "VULKAN_SDK", "PATH")
_EXECUTABLES = ("glslang", "glslangValidator")
_SUFFIX = ".exe" if sys.platform == "win32" else ""


def private_program(name: str) -> Path:
    """Where `shaderbuild setup` puts one of glslang's or SPIRV-Tools's programs."""
    return PRIVATE.folder / ("Library/bin" if sys.platform == "win32" else "bin") / (name + _SUFFIX)


def search(configured: str | None) -> tuple[Path | None, ToolStatus]:
    chosen = configured or os.environ.get(VARIABLE)
    candidates = [Path(chosen).absolute()] if chosen else list(_candidates())
    for index, path in enumerate(candidates):
        if path.is_file() and (is_library(path) or os.access(path, os.X_OK)):
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            files = [str(each) for each in candidates[: index + 1]]
            return path, ToolStatus(
                found=True, detail=str(path), fingerprint=digest, files=files, variables=_VARIABLES
            )
    where = "the config's [tools] table" if configured else VARIABLE
    return None, ToolStatus(
        found=False,
        detail=f"{chosen} is no glslang library or executable"
        if chosen
        else "glslang was not found",
        fix=f"correct {where}" if chosen else _FIX,
        files=[str(each) for each in candidates],
        variables=_VARIABLES,
    )


def _candidates() -> Iterator[Path]:
    try:
        if sys.platform != "win32":
            yield PRIVATE.libraries / (
                "libglslang" + (".dylib" if sys.platform == "darwin" else ".so")
            )
        yield private_program("glslang")
    except ImportError:
        pass  # Without the extra that installs it, there is no private copy.
    folders = os.get_exec_path()
    if sdk := os.environ.get("VULKAN_SDK"):
        folders.append(os.path.join(sdk, "Bin" if sys.platform == "win32" else "bin"))
    for folder in filter(os.path.isabs, folders):
        for name in _EXECUTABLES:
            yield Path(folder, name + _SUFFIX)

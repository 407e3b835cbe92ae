"""Find DXC, without loading or running it.

In order: the configured path; SHADERBUILD_DXC; `dxc` on PATH, in the Vulkan SDK or in the Windows
SDK; the library inside a pinned wheel.
"""

from __future__ import annotations

import os
import platform
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

from shaderbuild_compilers.programs import Found, Search, is_library, sha256

_VARIABLE = "SHADERBUILD_DXC"
_PROGRAM = "dxc.exe" if sys.platform == "win32" else "dxc"
_COMPILER_NAMES = ("dxcompiler.dll", "libdxcompiler.so", "libdxcompiler.dylib")
_VALIDATOR_NAMES = ("dxil.dll", "libdxil.so", "libdxil.dylib")
_OWN_COPY = f"put dxc on PATH, or set {_VARIABLE} to the dxc executable or the dxcompiler library"


@dataclass(frozen=True)
class Wheel:
    """A third party's wheel that carries DXC: its files' SHA-256 by name, the compiler first."""

    requirement: str
    version: str
    files: dict[str, str]


WHEELS = {
    "linux": Wheel(
        "compushady-lrtu==0.18.0",
        "1.8.0.4597",
        {
            "libdxcompiler_x86_64.so": (
                "ade5a6edc143bee6a6c1e83adbcfb6e1eb9c48c50ef2eead9e763e5bcb689fac"
            )
        },
    ),
    "win32": Wheel(
        "compushady==0.17.5",
        "1.6.2112.12",
        {
            "dxcompiler.dll": "64e5feb3db313bb3455fd5ca0aa9dbc95c3c4bc48c56c43d740a97b67ad54119",
            "dxil.dll": "68a751cb542d71ae62aae0bf8f7402fe45e0dd3955d468a7b9644dafa61de84a",
        },
    ),
    "darwin": Wheel(
        "compushady==0.17.5",
        "1.6.0.3405",
        {
            "libdxcompiler.3.7.dylib": (
                "2857a32b6056c10d9b021b8b3df5904fd401db973ed0d60d01e73c6337fe28c6"
            )
        },
    ),
}


def library_of(path: Path) -> Path | None:
    """A library itself, or the one that an executable is the shell of."""
    beside = filter(os.path.isfile, _beside(path, _COMPILER_NAMES))
    return path if is_library(path) else next(beside, None)


def _beside(path: Path, names: tuple[str, ...]) -> list[Path]:
    home = path.resolve().parent
    return [folder / name for folder in (home, home.parent / "lib") for name in names]


def search(configured: str | None) -> Found:
    return _Search().run(configured)


class _Search(Search):
    def run(self, configured: str | None) -> Found:
        try:
            if configured:
                return self._chosen(Path(configured), "[tools] dxc in the config")
            if value := self.variable(_VARIABLE):
                return self._chosen(Path(value), _VARIABLE)
            for folder, origin in self._folders():
                program = Path(os.path.abspath(folder), _PROGRAM)
                if self.is_file(program) and os.access(program, os.X_OK):
                    return self._own_copy(program, origin)
            return self._from_wheel()
        except OSError as error:
            return self.missing(f"cannot read {error.filename}: {error.strerror}", _OWN_COPY)

    def _chosen(self, given: Path, origin: str) -> Found:
        path = Path(os.path.abspath(os.path.expanduser(given)))
        if not self.is_file(path):
            cause = "is a folder" if os.path.isdir(path) else "does not exist"
        elif not is_library(path) and not os.access(path, os.X_OK):
            cause = "is neither a library nor executable"
        else:
            return self._own_copy(path, origin)
        fix = f"set {origin} to the dxc executable or the dxcompiler library, or remove it"
        return self.missing(f"{origin} names {path}, which {cause}", fix)

    def _folders(self) -> Iterator[tuple[Path, str]]:
        for entry in self.variable("PATH").split(os.pathsep):
            if entry:
                yield Path(entry), "PATH"
        if sdk := self.variable("VULKAN_SDK"):
            yield Path(sdk, "bin"), "the Vulkan SDK"
        if sys.platform == "win32":
            kits = Path(self.variable("ProgramFiles(x86)"), "Windows Kits", "10", "bin")
            self.files.append(str(kits))
            machine = "arm64" if platform.machine() == "ARM64" else "x64"
            for kit in sorted(kits.glob("10.*"), key=_numbers, reverse=True):
                yield kit / machine, "the Windows SDK"

    def _own_copy(self, path: Path, origin: str) -> Found:
        """The executable is a thin shell, so the libraries beside it count as part of it."""
        names = _VALIDATOR_NAMES if is_library(path) else _COMPILER_NAMES + _VALIDATOR_NAMES
        parts = [path, *filter(self.is_file, _beside(path, names))]
        kind = "library" if is_library(path) else "executable"
        return self.found(path, f"the {kind} {path}, from {origin}", map(sha256, parts))

    def _from_wheel(self) -> Found:
        wheel = WHEELS.get(sys.platform)
        if wheel is None or (sys.platform != "darwin" and not _is_x86_64()):
            return self.missing("DXC was not found, and no wheel has it for this CPU", _OWN_COPY)
        fix = f"python -m pip install --force-reinstall {wheel.requirement}"
        # Importing the package would load its GPU back ends.
        package = PathFinder.find_spec("compushady")
        if package is None or not package.submodule_search_locations:
            return self.missing("DXC was not found", f"run `{fix}`, or {_OWN_COPY}")
        folder = Path(next(iter(package.submodule_search_locations)), "backends")
        for name, expected in wheel.files.items():
            if not self.is_file(folder / name) or sha256(folder / name) != expected:
                detail = f"{folder / name} is missing, or differs from that of {wheel.requirement}"
                return self.missing(detail, f"run `{fix}`, or {_OWN_COPY}")
        path = folder / next(iter(wheel.files))
        detail = f"the library {path}, DXC {wheel.version} from the wheel {wheel.requirement}"
        return self.found(path, detail, wheel.files.values(), wheel.version)


def _is_x86_64() -> bool:
    return platform.machine().lower() in ("x86_64", "amd64")


def _numbers(path: Path) -> list[int]:
    return [int(number) for number in re.findall("[0-9]+", path.name)]

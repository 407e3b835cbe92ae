"""DXC as a program: one process for each job."""

from __future__ import annotations

import subprocess
from pathlib import Path

from shaderbuild import ToolError
from shaderbuild_compilers.dxc.source import SOURCE_NAME, source_folder

_OUTPUT_NAME = "shader.bin"


class Executable:
    def __init__(self, path: Path) -> None:
        self._path = path

    def run(self, code: bytes, arguments: list[str]) -> tuple[bytes | None, str]:
        """The binary, or None if DXC failed, and all that it printed."""
        with source_folder(code) as folder:
            try:
                # Debug information records the arguments, so they name files inside the folder.
                process = subprocess.run(
                    [str(self._path), *arguments, "-Fo", _OUTPUT_NAME, SOURCE_NAME],
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                )
            except OSError as error:
                raise ToolError(f"cannot run {self._path} as DXC: {error.strerror}") from None
            log = process.stdout.decode("utf-8", "replace")
            output = folder / _OUTPUT_NAME
            if process.returncode == 0:
                return output.read_bytes() if output.is_file() else b"", log
        if process.returncode < 0:
            return None, f"{log}\nerror: crashed with signal {-process.returncode}"
        return None, log.strip() or f"error: failed with exit code {process.returncode:#x}"

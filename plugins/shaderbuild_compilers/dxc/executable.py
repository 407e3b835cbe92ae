"""DXC as a program: one process for each job."""

from __future__ import annotations

from pathlib import Path

from shaderbuild_compilers.dxc.arguments import SOURCE_NAME
from shaderbuild_compilers.programs import run_program, source_folder

_OUTPUT_NAME = "shader.bin"


class Executable:
    def __init__(self, path: Path) -> None:
        self._path = path

    def run(self, code: bytes, arguments: list[str]) -> tuple[bytes | None, str]:
        """The binary, or None if DXC failed, and all that it printed."""
        # Debug information records the arguments, so they name files inside the folder.
        arguments = [*arguments, "-Fo", _OUTPUT_NAME, SOURCE_NAME]
        with source_folder(SOURCE_NAME, code) as folder:
            status, log = run_program("DXC", self._path, arguments, folder)
            output = folder / _OUTPUT_NAME
            if status == 0:
                return output.read_bytes() if output.is_file() else b"", log
        if status < 0:
            return None, f"{log}\nerror: crashed with signal {-status}"
        return None, log.strip() or f"error: failed with exit code {status:#x}"

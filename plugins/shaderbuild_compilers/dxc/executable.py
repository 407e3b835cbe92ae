"""DXC as a program: one process for each job."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path

from shaderbuild import ToolError
from shaderbuild_compilers.dxc.arguments import SOURCE_NAME

_OUTPUT_NAME = "shader.bin"


class Executable:
    def __init__(self, path: Path) -> None:
        self._path = path

    def run(self, code: bytes, arguments: list[str]) -> tuple[bytes | None, str]:
        """The binary, or None if DXC failed, and all that it printed."""
        with tempfile.TemporaryDirectory(prefix="shaderbuild-dxc-") as folder:
            Path(folder, SOURCE_NAME).write_bytes(code)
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
            output = Path(folder, _OUTPUT_NAME)
            if process.returncode == 0:
                return output.read_bytes() if output.is_file() else b"", log
        if process.returncode < 0:
            return None, f"{log}\nerror: crashed with signal {-process.returncode}"
        return None, log.strip() or f"error: failed with exit code {process.returncode:#x}"

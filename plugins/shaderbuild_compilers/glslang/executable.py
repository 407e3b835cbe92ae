"""glslang as a program, which is started once for each shader."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path

from shaderbuild import ToolError
from shaderbuild_compilers.glslang.request import STAGES, Request


class Executable:
    def __init__(self, path: Path) -> None:
        self._path = path

    def run(self, request: Request) -> tuple[bytes | None, str]:
        """The SPIR-V (empty if none was asked for, None for an error) and the log."""
        name = "shader." + STAGES[request.stage]
        arguments = ["-l", name]
        if request.vulkan is not None:
            arguments += ["--target-env", f"vulkan1.{request.vulkan}"]
            arguments += ["--target-env", f"spirv1.{request.spirv}", "-o", "shader.spv"]
            arguments += ["-Os"] * request.optimize + ["-g"] * request.debug
            arguments += ["-R", "--aml", "--amb", "-i"] * request.relaxed
        with tempfile.TemporaryDirectory(prefix="shaderbuild-") as folder:
            Path(folder, name).write_bytes(request.code.encode("utf-8", "replace"))
            try:
                done = subprocess.run(
                    [self._path, *arguments],
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                )
            except OSError as error:
                raise ToolError(f"cannot run {self._path}: {error.strerror}") from None
            log = (done.stdout + done.stderr).decode("utf-8", "replace")
            if done.returncode < 0:
                return None, f"{log}\nerror: glslang crashed with signal {-done.returncode}"
            output = Path(folder, "shader.spv")
            if done.returncode or (request.generate and not output.is_file()):
                return None, log
            return output.read_bytes() if request.generate else b"", log

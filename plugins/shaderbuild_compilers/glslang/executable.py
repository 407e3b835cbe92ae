"""glslang as a program, which is started once for each shader."""

from __future__ import annotations

from pathlib import Path

from shaderbuild_compilers.glslang.request import STAGES, Request
from shaderbuild_compilers.programs import run_program, source_folder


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
        with source_folder(name, request.code.encode("utf-8", "replace")) as folder:
            status, log = run_program("glslang", self._path, arguments, folder)
            if status < 0:
                return None, f"{log}\nerror: glslang crashed with signal {-status}"
            output = folder / "shader.spv"
            if status or (request.generate and not output.is_file()):
                return None, log
            return output.read_bytes() if request.generate else b"", log

"""What the metadata says of the entry point."""

from __future__ import annotations

from typing import Any, Final, final

from shaderbuild_compilers.dxil import enums
from shaderbuild_compilers.dxil.enums import tagged
from shaderbuild_dxil.reader.bitcode.module import Module
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.errors import malformed, unsupported

_STAGES: Final = {"vs": "vertex", "ps": "fragment", "cs": "compute"}
_OTHER_PROFILES: Final = {
    "gs": "geometry shaders",
    "hs": "hull shaders",
    "ds": "domain shaders",
    "as": "amplification shaders",
    "ms": "mesh shaders",
    "lib": "libraries, such as those for ray tracing",
}


@final
class Properties:
    """`wave_size` is 0 where the shader asks for none. `inputs` and `outputs` are signatures."""

    def __init__(self, module: Module) -> None:
        if "dx.shaderModel" not in module.metadata or "dx.entryPoints" not in module.metadata:
            raise malformed("it names no shader model or no entry point")
        profile, major, minor = module.metadata["dx.shaderModel"][0]
        if profile not in _STAGES:
            raise unsupported(_OTHER_PROFILES.get(profile, f"the profile '{profile}'"))
        function, name, signatures, _, properties = module.metadata["dx.entryPoints"][0]
        if not isinstance(function, Value) or not isinstance(name, str):
            raise malformed("its entry point is no function")
        tags = tagged(properties)
        self.stage: Final = _STAGES[profile]
        self.model: Final = int(major), int(minor)
        self.function: Final[Value] = function
        self.name: Final[str] = name
        self.inputs: Final[list[Any]] = (signatures and signatures[0]) or []
        self.outputs: Final[list[Any]] = (signatures and signatures[1]) or []
        self.threads: Final = [int(each) for each in tags.get(enums.THREADS, [])]
        if self.stage == "compute" and (len(self.threads) != 3 or 0 in self.threads):
            raise malformed("a compute shader has no thread group size")
        self.early_depth: Final = bool(tags.get(enums.FLAGS, 0) & enums.EARLY_DEPTH)
        self.has_16bit_types: Final = bool(tags.get(enums.FLAGS, 0) & enums.NATIVE_16_BITS)
        # Of a range, which is the least, the most and the preferred size, any one will do.
        sizes = tags.get(enums.WAVE_SIZE) or tags.get(enums.WAVE_SIZE_RANGE) or [0]
        self.wave_size: Final = int(sizes[0])
        self.waves_include_helpers: Final = module.has_attribute("waveops-include-helper-lanes")

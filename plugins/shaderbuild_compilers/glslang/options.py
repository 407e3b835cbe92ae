"""The options of the format `spirv`, when glslang makes it."""

from __future__ import annotations

from shaderbuild.plugin import Option
from shaderbuild_compilers.dxc.options import SPIRV_OPTIONS as _DXC_OPTIONS

SPIRV_OPTIONS = (
    Option(
        "optimization", 0, "0 for none. Any other level optimises for size.", choices=(0, 1, 2, 3)
    ),
    Option("debug", False, "Embed debug information, with the GLSL source."),
    *(option for option in _DXC_OPTIONS if option.name == "vulkan_version"),
)

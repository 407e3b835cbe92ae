"""The short names of texel formats, which GLSL gave to SPIR-V and to HLSL for Vulkan."""

from __future__ import annotations

import re
from typing import Final

_IRREGULAR: Final = {
    "bgra8unorm": "rgba8",
    "rgb10a2unorm": "rgb10_a2",
    "rgb10a2uint": "rgb10_a2ui",
    "rg11b10ufloat": "r11f_g11f_b10f",
}
_SUFFIXES: Final = {"unorm": "", "snorm": "_snorm", "uint": "ui", "sint": "i", "float": "f"}


def format_name(format: str) -> str:
    """The name of one of WGSL's formats, or "" for none."""
    found = re.fullmatch(r"([rgba]+[0-9]+)([a-z]+)", format)
    if format in _IRREGULAR or found is None:
        return _IRREGULAR.get(format, "")
    return found.group(1) + _SUFFIXES[found.group(2)]

"""GLSL's names for the formats of storage textures."""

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

ES_FORMATS: Final = frozenset(
    "rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i rgba32ui rgba16ui rgba8ui "
    "r32ui".split()
)


def format_name(format: str) -> str:
    """The layout qualifier for one of WGSL's formats, or "" for none."""
    found = re.fullmatch(r"([rgba]+[0-9]+)([a-z]+)", format)
    if format in _IRREGULAR or found is None:
        return _IRREGULAR.get(format, "")
    return found.group(1) + _SUFFIXES[found.group(2)]

"""Say where DXC has guessed a storage texture's format.

D3D takes the format from the view that is bound. The other APIs need it in the shader, so DXC picks
one of 32 bits a channel, and a texture of any other format then gives undefined values.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from shaderbuild import Diagnostic

_AFTER_THE_ATTRIBUTE = re.compile(r"\bimage_format\b([^;{}]*)")


def guessed_formats(code: str, path: str, reflection: Mapping[str, Any]) -> list[Diagnostic]:
    """`code` is preprocessed, so it has no comments, and no macro hides an attribute."""
    stated = set(re.findall(r"\w+", " ".join(_AFTER_THE_ATTRIBUTE.findall(code))))
    return [
        Diagnostic(
            "warning",
            f"'{each['name']}' states no format, so outside D3D it is taken to be "
            f'{format}; state it, as in [[vk::image_format("rgba8")]]',
            path,
        )
        for each in reflection["bindings"]
        if (format := each["type"].get("format"))
        and stated.isdisjoint(re.findall(r"\w+", each["name"]))
    ]

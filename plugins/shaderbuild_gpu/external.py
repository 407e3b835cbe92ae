"""The hidden resources that stand for an external texture in generated code.

`docs/transforms.md` gives their names, and the layout of the parameters.
"""

from __future__ import annotations

import struct

from shaderbuild.plugin import ExternalTexture

SECOND_PLANE = "_plane1"
PARAMETERS = "_params"

_LAYOUT = struct.Struct("<12f 3f4x3f4x3f4x 7f4x 7f4x 6f 2I 2I 8x")


def pack_parameters(texture: ExternalTexture) -> bytes:
    return _LAYOUT.pack(
        *texture.yuv_to_rgb,
        *texture.gamut,
        *texture.decode,
        *texture.encode,
        *texture.transform,
        *texture.size,
        len(texture.planes),
        texture.converts,
    )

"""The hidden resources that stand for an external texture in generated code.

`docs/transforms.md` gives their names, and the layout of the parameters.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping

from shaderbuild.plugin import ExternalTexture, Pass, Resource

_LAYOUT = struct.Struct("<12f 3f4x3f4x3f4x 7f4x 7f4x 6f 2I 2I 8x")


def expand_external(
    step: Pass, resources: Mapping[str, Resource]
) -> tuple[dict[str, str], dict[str, bytes]]:
    """A pass's bindings with a texture for each plane, and the bytes of each hidden cbuffer."""
    bindings, parameters = dict(step.bindings), {}
    for name, resource in step.bindings.items():
        if isinstance(frame := resources[resource], ExternalTexture):
            bindings |= {name: frame.planes[0], f"{name}_plane1": frame.planes[-1]}
            parameters[f"{name}_params"] = _pack_parameters(frame)
    return bindings, parameters


def _pack_parameters(texture: ExternalTexture) -> bytes:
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

"""Built-in functions that GLSL has under another name, or only with some feature.

Any other that no transform replaces is printed under its own name.
"""

from __future__ import annotations

from typing import Final

RENAMED: Final = {
    "atan2": "atan",
    "dpdx": "dFdx",
    "dpdxCoarse": "dFdxCoarse",
    "dpdxFine": "dFdxFine",
    "dpdy": "dFdy",
    "dpdyCoarse": "dFdyCoarse",
    "dpdyFine": "dFdyFine",
    "faceForward": "faceforward",
    "inverseSqrt": "inversesqrt",
    "isInf": "isinf",
    "isNan": "isnan",
    "pack2x16float": "packHalf2x16",
    "reverseBits": "bitfieldReverse",
    "round": "roundEven",
    "unpack2x16float": "unpackHalf2x16",
}

# The names of the intrinsics that are no calls.
CONDITIONAL: Final = "conditional"
COMBINED_SAMPLER: Final = "combined_sampler"
STATEMENTS: Final = frozenset(["demote", "discard", "ignoreIntersectionEXT", "terminateRayEXT"])

_NEEDS: Final = {
    "derivatives": "dpdx dpdy fwidth",
    "derivative_control": "dpdxCoarse dpdxFine dpdyCoarse dpdyFine fwidthCoarse fwidthFine",
    "half_packing": "pack2x16float unpack2x16float",
    "interpolate_at": "interpolateAtCentroid interpolateAtOffset interpolateAtSample",
}

NEEDED: Final = {name: feature for feature, names in _NEEDS.items() for name in names.split()}
"""The feature that a built-in needs, by the IR's name for it."""

"""DXIL's numbers, as DXC's docs/DXIL.rst has them, with the IR's names for what they mean."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from shaderbuild import ir

REGISTER_CLASSES = "tubs"

# An entry point's tags, and two bits of its flags.
FLAGS, GEOMETRY, DOMAIN, HULL, THREADS = 0, 1, 2, 3, 4
PAYLOAD_SIZE, ATTRIBUTE_SIZE, KIND, MESH, TASK = 6, 7, 8, 9, 10
WAVE_SIZE, WAVE_SIZE_RANGE = 11, 23
EARLY_DEPTH, NATIVE_16_BITS = 1 << 3, 1 << 23

# By ResourceKind: the dimension, and whether it is arrayed and multisampled.
TEXTURES = {
    1: ("1d", False, False),
    2: ("2d", False, False),
    3: ("2d", False, True),
    4: ("3d", False, False),
    5: ("cube", False, False),
    6: ("1d", True, False),
    7: ("2d", True, False),
    8: ("2d", True, True),
    9: ("cube", True, False),
    10: ("buffer", False, False),
}
RAW, STRUCTURED, TBUFFER, ACCELERATION_STRUCTURE = 11, 12, 15, 16
# A resource's tags.
TEXEL, STRIDE, FEEDBACK = 0, 1, 2

# By SemanticKind, for the vertex and pixel stages.
TARGET = 16
BUILTINS = {
    1: "vertex_index",
    2: "instance_index",
    3: "position",
    4: "layer",
    5: "viewport_index",
    6: "clip_distances",
    7: "cull_distances",
    10: "primitive_index",
    12: "sample_index",
    13: "front_facing",
    14: "sample_mask",
    17: "frag_depth",
    18: "frag_depth",
    19: "frag_depth",
    20: "frag_stencil_ref",
    28: "bary_coord",
    29: "shading_rate",
}
# By InterpolationMode: the interpolation and the sampling.
INTERPOLATIONS = {
    1: ("flat", ""),
    3: ("perspective", "centroid"),
    4: ("linear", ""),
    5: ("linear", "centroid"),
    6: ("perspective", "sample"),
    7: ("linear", "sample"),
}
# By ComponentType. A bool takes 32 bits, and snorm and unorm change nothing in memory.
_SCALARS = "- u32 i16 u16 i32 u32 i64 u64 f16 f32 f64 f16 f16 f32 f32 f64 f64 u32 u32".split()


def component_type(number: int, has_16bit_types: bool) -> ir.Scalar:
    """A `min16` type takes 32 bits."""
    scalar = ir.SCALARS[_SCALARS[number]]
    return ir.scalar_type(scalar.kind, 4) if scalar.size == 2 and not has_16bit_types else scalar


def tagged(node: Sequence[Any] | None) -> dict[Any, Any]:
    """A node of metadata in which tags and values take turns."""
    return dict(zip(node[::2], node[1::2], strict=False)) if node else {}

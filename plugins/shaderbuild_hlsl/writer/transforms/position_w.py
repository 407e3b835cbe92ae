"""Invert a fragment's `position.w`.

WGSL gives the reciprocal of the clip-space w there, and `SV_Position` gives w itself.

    position   ->   vec4(position.xyz, 1.0 / position.w)
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import correct_input, find_input
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    position = find_input(module.entry_points[0].function, "position")
    if position is not None:
        parts = [ir.Swizzle(position, "xyz"), ir.binary("/", 1.0, ir.part(position, 3))]
        correct_input(module, position, ir.Construct(position.type, parts))

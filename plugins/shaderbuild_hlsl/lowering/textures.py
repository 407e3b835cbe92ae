"""What WGSL's texture built-ins and a wide module's image operations share."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.plugin import Context

CHANNELS: Final = ["Red", "Green", "Blue", "Alpha"]
AXES: Final = {"1d": 1, "buffer": 1, "2d": 2, "cube": 2, "3d": 3}
"""Of a size, or of an offset."""
KEPT_TRAITS: Final[int] = ir.traits.DERIVATIVE | ir.traits.READS | ir.traits.EFFECT


def is_view(type: ir.Texture, context: Context) -> bool:
    """Whether it is an `RW` texture. Vulkan binds a read-only storage texture as one too."""
    reads_views = context.options["vulkan"] and not context.options["binding_preset"]
    return type.kind == "storage" and (type.access != "read" or bool(reads_views))


def dimensions(out: ir.Writer, given: list[ir.Expr], count: int) -> ir.Expr:
    results = out.var("results", ir.shaped(ir.U32, count))
    parts = [ir.part(results, index) for index in range(count)] if count > 1 else [results]
    out.evaluate(ir.Intrinsic("GetDimensions", ir.VOID, [*given, *parts], method=True))
    return ir.Load(results)

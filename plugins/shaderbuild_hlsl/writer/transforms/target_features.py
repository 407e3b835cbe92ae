"""Tell the shared transforms how the two dialects differ.

Direct3D numbers samplers apart from textures. Vulkan may want a point size, even one of 1.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import binding_plan
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if context.options["vulkan"]:
        context.capabilities.add("point_size")
    else:
        binding_plan(context).has_register_classes = True

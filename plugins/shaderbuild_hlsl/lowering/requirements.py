"""What a feature asks of the compiler."""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.plugin import Context


def require_model(context: Context, model: str) -> None:
    """Raise the shader model that `shader_requirements` reports to at least this one."""
    context.notes["shader_model"] = max(context.notes.get("shader_model", "6.0"), model)


def require_dxil(module: ir.Module, context: Context, model: str, what: str, pos: int) -> None:
    """As `require_model`, for a feature that DXC's SPIR-V path lacks."""
    if context.options["vulkan"]:
        message = f"DXC cannot compile {what} to SPIR-V; for Vulkan, go through GLSL"
        raise module.error(message, pos)
    require_model(context, model)

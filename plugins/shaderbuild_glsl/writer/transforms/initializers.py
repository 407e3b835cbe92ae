"""Move into `main` each global's first value that is no constant expression in GLSL.

    var<private> x = scale * 2.0;   ->   float x;   void main() { x = scale * 2.0; ... }

Overrides that are kept can give such a value. An output may have one too. An expression over
overrides that the front end named goes back to its uses, since Vulkan allows few operations in the
declaration of a constant. One of an integer stays, as it may be a length or a size.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.rewriting import at_start
from shaderbuild_glsl.writer.target import Target, target_of


def run(module: ir.Module, context: Context) -> None:
    target = target_of(module, context)
    if module.overrides:
        _settle_overrides(target)
    out = ir.Writer([])
    for index, variable in enumerate(module.variables):
        first = variable.initializer
        if first is None or variable.space == "workgroup":
            continue
        if variable.space != "private" or not isinstance(first, (ir.Constant, ir.Zero)):
            variable.initializer, out.pos = None, variable.pos
            if variable.access == "read":
                made = module.variables[index] = variable.remade(
                    "private", variable.store, "read_write"
                )
                ir.substitute(module, {variable: made})
                out.store(made, first)
            else:
                out.store(variable, first)
    at_start(target, out)


def _settle_overrides(target: Target) -> None:
    module = target.module
    sizes = module.entry_points[0].workgroup_size
    for size in sizes:
        if not isinstance(size, ir.Constant) and not (
            isinstance(size, ir.Override) and size.id >= 0
        ):
            if target.vulkan:
                message = "a workgroup size in Vulkan GLSL can be an override, but no expression"
                raise module.error(message + " over one; give the override a value", size.pos)
            target.require("constant_layouts", size.pos)
    for override in module.overrides:
        default = override.initializer
        if target.vulkan and override.id >= 0 and not isinstance(default, ir.Constant | None):
            message = f"the default of '{override.name}' depends on another override, which Vulkan"
            raise module.error(message + " GLSL cannot say; give one of them a value", override.pos)
    for override in reversed(module.overrides.copy()):
        is_named = any(
            override in ir.nodes_of(root, ir.traits.OVERRIDE) for root in _roots(module, sizes)
        )
        if (
            override.id < 0
            and override.initializer is not None
            and not is_named
            and not ir.scalar_of(override.type).is_integer
        ):
            ir.substitute(module, {override: override.initializer})
            module.overrides.remove(override)


def _roots(module: ir.Module, sizes: list[ir.Expr]) -> list[ir.Expr]:
    return sizes + [each.initializer for each in module.overrides if each.initializer is not None]

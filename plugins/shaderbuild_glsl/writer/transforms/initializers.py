"""Move into `main` each global's first value that is no constant expression in GLSL.

    var<private> x = scale * 2.0;   ->   float x;   void main() { x = scale * 2.0; ... }

Overrides that are kept can give such a value. An output may have one too. An expression over
overrides that the front end named goes back to its uses, since Vulkan allows few operations in the
declaration of a constant. One of an integer stays, as it may be a length or a size.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import make_private
from shaderbuild_glsl.writer.rewriting import at_start
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if module.overrides:
        _settle_overrides(target)
    out = ir.Writer([])
    for variable in module.variables:
        first = variable.initializer
        if first is None or variable.space == "workgroup":
            continue
        if variable.space != "private" or not isinstance(first, (ir.Constant, ir.Zero)):
            variable.initializer, out.pos = None, variable.pos
            writable = make_private(module, variable) if variable.access == "read" else variable
            out.store(writable, first)
    at_start(target, out)


def _settle_overrides(target: Target) -> None:
    module = target.module
    sizes = module.entry_points[0].workgroup_size
    for size in sizes:
        is_named = isinstance(size, ir.Override) and size.id >= 0
        if not is_named and not isinstance(size, ir.Constant):
            if target.vulkan:
                message = "a workgroup size in Vulkan GLSL can be an override, but no expression"
                raise module.error(message + " over one; give the override a value", size.pos)
            target.require("constant_layouts", size.pos)
    for override in module.overrides:
        default = override.initializer
        if target.vulkan and override.id >= 0 and not isinstance(default, ir.Constant | None):
            message = f"the default of '{override.name}' depends on another override, which Vulkan"
            raise target.error(message + " GLSL cannot say; give one of them a value", override)
    for override in reversed(module.overrides.copy()):
        default = override.initializer
        if override.id >= 0 or default is None or ir.scalar_of(override.type).is_integer:
            continue
        roots = sizes + [each.initializer for each in module.overrides if each.initializer]
        if not any(override in ir.nodes_of(root, ir.traits.OVERRIDE) for root in roots):
            ir.substitute(module, {override: default})
            module.overrides.remove(override)

"""Keep pixel-local storage in rasterizer-ordered views, one for each member.

The variable becomes private. The wrapper loads it at the pixel's position, calls the entry point,
and stores it again. It takes `position` as an input if the shader does not.

    let pixel = vec2u(position.xy)
    pls.depth = pls_depth[pixel]
    let result = main_body()
    pls_depth[pixel] = pls.depth
    return result

The option `pixel_local` gives the views' space, and each member's register and format. Where the
format is not the member's type, the bits are kept. A discarded fragment stores nothing.
"""

from __future__ import annotations

from typing import Any, Final

from shaderbuild import ir
from shaderbuild.lowering import binding_plan, make_private, require_input
from shaderbuild.plugin import Context, suggest
from shaderbuild_hlsl.writer.builtin_names import ASSIGNMENT, SUBSCRIPT
from shaderbuild_hlsl.writer.options import PIXEL_LOCAL_FORMATS

_OWN_FORMATS: Final = {scalar: format for format, scalar in PIXEL_LOCAL_FORMATS.items()}
_VIEWS: Final = {
    scalar: ir.Opaque(f"RasterizerOrderedTexture2D<{name}>", 0, 1, ir.traits.HANDLE)
    for scalar, name in [(ir.U32, "uint"), (ir.I32, "int"), (ir.F32, "float")]
}


def run(module: ir.Module, context: Context) -> None:
    for variable in module.variables.copy():
        if variable.space == "pixel_local":
            private = make_private(module, variable)
            if not module.library:
                _load_and_store(module, context, private)


def _load_and_store(module: ir.Module, context: Context, variable: ir.Variable) -> None:
    wrapper, struct = module.entry_points[0].function, variable.store
    assert isinstance(struct, ir.Struct)
    loads, stores = ir.Writer([], variable.pos), ir.Writer([], variable.pos)
    position = require_input(wrapper, "position", ir.vector(ir.F32, 4))
    pixel = loads.let("pixel", ir.convert(ir.Swizzle(position, "xy"), ir.U32))
    option, plan = context.options["pixel_local"], binding_plan(context)
    for index, member in enumerate(struct.members):
        format, register = _settings(module, option, member)
        texel = ir.SCALARS[PIXEL_LOCAL_FORMATS[format]]
        view = ir.Variable(f"{variable.name}_{member.name}", "handle", _VIEWS[texel])
        module.variables.append(view)
        details = {"access": view.access, "role": "pixel_local", "member": member.name}
        resource = plan.hide(view, "storage_texture", {**details, "format": format})
        resource.space, resource.number = option.get("space", 0), register

        place = ir.Field(variable, index)
        stored = ir.Intrinsic(SUBSCRIPT, texel, [view, pixel], ir.traits.READS)
        loads.store(place, ir.bitcast(stored, member.type))
        arguments = [stored, ir.bitcast(ir.Load(place), texel)]
        stores.evaluate(ir.Intrinsic(ASSIGNMENT, ir.VOID, arguments, ir.traits.EFFECT))
    end = len(wrapper.body) - (0 if wrapper.result is ir.VOID else 1)
    wrapper.body = loads.body + wrapper.body[:end] + stores.body + wrapper.body[end:]
    wrapper.effects = True


def _settings(module: ir.Module, option: Any, member: ir.Member) -> tuple[str, int]:
    """A member's format, and its register or -1."""
    format = _OWN_FORMATS[member.type.name]
    if "members" not in option:
        return format, -1
    given = option["members"].get(member.name)
    if given is None:
        message = f"the option 'pixel_local' gives no register for the member '{member.name}'"
        raise module.error(message + suggest(member.name, option["members"]), member.pos)
    return given.get("format", format), given["register"]

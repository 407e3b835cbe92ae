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
from shaderbuild.plugin import Context, suggest
from shaderbuild_hlsl.lowering.hidden import list_hidden
from shaderbuild_hlsl.lowering.wrapper import require_input
from shaderbuild_hlsl.options import PIXEL_LOCAL_FORMATS

_OWN_FORMATS: Final = {scalar: format for format, scalar in PIXEL_LOCAL_FORMATS.items()}
_VIEWS: Final = {
    scalar: ir.Opaque(f"RasterizerOrderedTexture2D<{name}>", 0, 1, ir.traits.HANDLE)
    for scalar, name in [(ir.U32, "uint"), (ir.I32, "int"), (ir.F32, "float")]
}


def run(module: ir.Module, context: Context) -> None:
    for index, variable in enumerate(module.variables.copy()):
        if variable.space == "pixel_local":
            private = variable.remade("private", variable.store, "read_write")
            module.variables[index] = private
            ir.substitute(module, {variable: private})
            if not module.library:
                _load_and_store(module, context, private)


def _load_and_store(module: ir.Module, context: Context, variable: ir.Variable) -> None:
    wrapper, struct = module.entry_points[0].function, variable.store
    assert isinstance(struct, ir.Struct)
    loads, stores = ir.Writer([], variable.pos), ir.Writer([], variable.pos)
    position = require_input(wrapper, "position", ir.vector(ir.F32, 4))
    pixel = loads.let("pixel", ir.convert(ir.Swizzle(position, "xy"), ir.U32))
    for index, member in enumerate(struct.members):
        format, target = _settings(module, context.options["pixel_local"], member)
        texel = ir.SCALARS[PIXEL_LOCAL_FORMATS[format]]
        view = ir.Variable(f"{variable.name}_{member.name}", "handle", _VIEWS[texel])
        module.variables.append(view)
        role = {"kind": "storage_texture", "role": "pixel_local", "member": member.name}
        list_hidden(context, view, {**role, "format": format, "target": target})

        place = ir.Field(variable, index)
        stored = ir.Intrinsic("[]", texel, [view, pixel], ir.traits.READS)
        loads.store(place, ir.bitcast(stored, member.type))
        arguments = [view, pixel, ir.bitcast(ir.Load(place), texel)]
        stores.evaluate(ir.Intrinsic("[]=", ir.VOID, arguments, ir.traits.EFFECT))
    end = len(wrapper.body) - (0 if wrapper.result is ir.VOID else 1)
    wrapper.body = loads.body + wrapper.body[:end] + stores.body + wrapper.body[end:]
    wrapper.effects = True


def _settings(module: ir.Module, option: Any, member: ir.Member) -> tuple[str, dict[str, int]]:
    """A member's format, and as much of its place as the option gives."""
    format, target = _OWN_FORMATS[member.type.name], {"space": option.get("space", 0)}
    if "members" not in option:
        return format, target
    given = option["members"].get(member.name)
    if given is None:
        message = f"the option 'pixel_local' gives no register for the member '{member.name}'"
        raise module.error(message + suggest(member.name, option["members"]), member.pos)
    return given.get("format", format), {**target, "register": given["register"]}

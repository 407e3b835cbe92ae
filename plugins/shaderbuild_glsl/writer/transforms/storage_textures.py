"""Give each storage texture its format and access qualifiers.

With `deduce_image_access`, one that may be read and written but is only read becomes `readonly`,
and one that is only written `writeonly`. ES allows both at once only for the r32 formats.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import find_nodes, format_name
from shaderbuild_glsl.writer.declaration import declaration_of
from shaderbuild_glsl.writer.resources import kind_of
from shaderbuild_glsl.writer.target import Target

_ES_FORMATS: Final = frozenset(
    "rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i rgba32ui rgba16ui rgba8ui "
    "r32ui".split()
)


def run(module: ir.Module, target: Target) -> None:
    images = [each for each in module.variables if kind_of(each) == "storage_texture"]
    if not images:
        return
    read: set[ir.Expr] = set()
    written: set[ir.Expr] = set()
    for node in find_nodes(module, ir.Intrinsic, ir.traits.TEXTURE):
        if "image" in node.name.lower() and node.arguments:
            image = ir.root_of(node.arguments[0])
            if "Load" in node.name or "Atomic" in node.name:
                read.add(image)
            if "Store" in node.name or "Atomic" in node.name:
                written.add(image)
    for variable in images:
        _qualify(target, variable, variable in read, variable in written)


def _qualify(target: Target, variable: ir.Variable, is_read: bool, is_written: bool) -> None:
    type = ir.innermost(variable.store)
    assert isinstance(type, ir.Texture)
    target.require("images", variable)
    access = type.access
    if access == "read_write" and target.options["deduce_image_access"]:
        access = "read_write" if is_read and is_written else "read" if is_read else "write"
    # Vulkan has a BGRA format that GLSL cannot name. In OpenGL the order shows only in transfers.
    is_unnamed = target.vulkan and not target.es and type.format == "bgra8unorm"
    format = "" if is_unnamed else format_name(type.format)
    if target.es and (format not in _ES_FORMATS or (target.vulkan and type.format[0] == "b")):
        target.require("image_formats", variable)
    if access == "read_write" and not format.startswith("r32"):
        target.require("image_read_write", variable)
    if format:
        declaration_of(variable).layout.append(format)
    elif access != "write":
        target.require("formatless_loads", variable)
    qualifiers = declaration_of(variable).qualifiers
    for word in ["coherent", "volatile", "restrict"]:
        if word in variable.decorations and word not in qualifiers:
            qualifiers.append(word)
    if access != "read_write":
        qualifiers.append(access + "only")

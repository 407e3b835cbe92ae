"""Lower struct declarations."""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild_wgsl.reader import syntax
from shaderbuild_wgsl.reader.limits import STRUCT_MEMBERS
from shaderbuild_wgsl.reader.lowering.attributes import by_name, number_of
from shaderbuild_wgsl.reader.lowering.expressions import ExpressionLowering
from shaderbuild_wgsl.reader.lowering.interfaces import IO_ATTRIBUTES, read_interface
from shaderbuild_wgsl.reader.reporting import Invalid
from shaderbuild_wgsl.reader.rules import properties


def lower_struct(lowering: ExpressionLowering, node: syntax.Struct) -> ir.Type:
    if not node.members:
        raise Invalid("a struct needs at least one member", node.pos)
    if len(node.members) > STRUCT_MEMBERS:
        raise Invalid(f"a struct has more members than the limit of {STRUCT_MEMBERS}", node.pos)
    members: dict[str, ir.Member] = {}
    for each in node.members:
        name = each.word.text
        if name in members:
            notes = [("it was first declared here", members[name].pos)]
            raise Invalid(f"the member '{name}' is declared twice", each.pos, notes)
        members[name] = _member(lowering, each, each is node.members[-1])
    struct = ir.Struct(node.word.text, list(members.values()), node.pos)
    _check_locations(struct)
    properties.admit(lowering.language, struct, node.pos)
    lowering.module.structs.append(struct)
    return struct


def _member(lowering: ExpressionLowering, node: syntax.Value, is_last: bool) -> ir.Member:
    assert node.type is not None
    language, name = lowering.language, node.word.text
    type = lowering.type_named(node.type)
    if isinstance(type, ir.Array) and type.runtime_sized:
        if not is_last:
            raise Invalid("only a struct's last member can be a runtime-sized array", node.pos)
    elif type.width == 0:
        forbidden = properties.UNSIZED | properties.NOT_DATA
        properties.forbid(language, type, forbidden, "a member", node.type.pos)
    if not node.attributes:
        return ir.Member(name, type, pos=node.pos)
    given = by_name(node.attributes, f"align size {IO_ATTRIBUTES}", "a struct's member")
    size = align = -1
    if "align" in given:
        align = number_of(lowering, given["align"], 1)
        if align & (align - 1):
            raise Invalid(f"'@align' must be a power of 2, not {align}", given["align"].pos)
        if align < type.align:
            message = f"'@align' must be at least {type.align} for {type.name}, not {align}"
            raise Invalid(message, given["align"].pos)
    if "size" in given:
        what = "a member with '@size'"
        properties.forbid(language, type, properties.UNSIZED, what, given["size"].pos)
        size = number_of(lowering, given["size"], type.size)
    io = read_interface(lowering, given, type)
    return ir.Member(name, type, io, size=size, align=align, pos=node.pos)


def _check_locations(struct: ir.Struct) -> None:
    """These rules hold even for a struct that no entry point uses."""
    located: dict[tuple[int, int], ir.Member] = {}
    blends = False
    for member in struct.members:
        io = member.io
        if io is not None and io.location >= 0:
            first = located.setdefault((io.location, io.blend_src), member)
            if first is not member:
                notes = [("it is first used here", first.pos)]
                raise Invalid(f"'@location({io.location})' is used twice", member.pos, notes)
            blends = blends or io.blend_src >= 0
    if not blends:
        return
    if sorted(located) != [(0, 0), (0, 1)]:
        message = "with '@blend_src', a struct has just two locations: 0 with each of its sources"
        raise Invalid(message, struct.pos)
    if located[0, 0].type is not located[0, 1].type:
        raise Invalid("the two '@blend_src' members must have one type", located[0, 1].pos)

"""Read as whole 16-byte registers each part of a uniform buffer that WGSL cannot lay out.

HLSL packs a member into the last register of the one before. WGSL wants a `vec3`, an array and a
struct to start a register in a uniform buffer, and the last two to fill theirs.

    float a; float3 b;       ->   a_b: array<vec4f, 1>, and b is a_b[0].yzw
    float w[2]; uint count;  ->   w_count: array<vec4u, 2>, and w[i] is bitcast<f32>(w_count[i].x)

Other members stay as they are, and so does any with a scalar that is not 32 bits wide.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import (
    REGISTER,
    Address,
    View,
    WordView,
    registers_for,
    scalars_in,
)
from shaderbuild.plugin import Context
from shaderbuild_wgsl.writer.layouts import Shapes, is_empty

_MAX_NAMES: Final = 3


def run(module: ir.Module, context: Context) -> None:
    if not module.rules.explicit_layout:
        return
    loads = _Loads(module)
    for index, variable in enumerate(module.variables):
        if variable.space == "uniform" and isinstance(variable.store, ir.Struct):
            module.variables[index] = loads.regroup(variable, variable.store)
    if loads.members:
        loads.run()


def _extent(type: ir.Type, member: ir.Member) -> int:
    """The bytes up to the end of the last scalar. `member` is the nearest one around `type`."""
    if isinstance(type, ir.Struct):
        return max([each.offset + _extent(each.type, each) for each in type.members])
    if isinstance(type, ir.Array):
        return (type.count - 1) * type.stride + _extent(type.element, member)
    if isinstance(type, ir.Matrix):
        lines, width = (type.rows, type.columns) if member.row_major else (type.columns, type.rows)
        return (lines - 1) * (member.matrix_stride or type.stride) + width * type.element.size
    return min(type.size, member.size)


def _groups(struct: ir.Struct) -> list[list[ir.Member]]:
    """The members in order, cut wherever no register is shared."""
    groups: list[list[ir.Member]] = []
    end = 0
    for member in sorted(struct.members, key=lambda each: each.offset):
        if not is_empty(member):
            if _start(member) >= end:
                groups.append([])
            groups[-1].append(member)
            end = max(end, member.offset + _extent(member.type, member))
    return groups


def _start(member: ir.Member) -> int:
    return member.offset - member.offset % REGISTER


@final
class _Loads(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.UNIFORM)
        self.shapes = Shapes(True)
        self.members: dict[ir.Expr, dict[ir.Member, ir.Expr | View]] = {}
        """Where each member of a changed variable is now."""

    def regroup(self, variable: ir.Variable, struct: ir.Struct) -> ir.Variable:
        groups = _groups(struct)
        members: list[ir.Member] = []
        slots: dict[ir.Member, int] = {}
        for number, group in enumerate(groups):
            end = _start(groups[number + 1][0]) if number + 1 < len(groups) else 1 << 40
            if self._can_stay(group, end):
                slots.update({each: len(members) + index for index, each in enumerate(group)})
                members += group
            else:
                slots.update(dict.fromkeys(group, len(members)))
                members.append(_registers(group))
        if all(each in slots for each in members):
            return variable
        made = variable.remade("uniform", ir.Struct(struct.name, members, struct.pos), "read")
        places = self.members[variable] = {}
        for old, slot in slots.items():
            place, fixed = ir.Field(made, slot), old.offset - members[slot].offset
            address = Address(fixed, [], old.matrix_stride, old.row_major)
            places[old] = place if members[slot] is old else WordView(old.type, place, address)
        return made

    def _can_stay(self, group: list[ir.Member], end: int) -> bool:
        if any(each.type.traits & ir.traits.SCALARS for each in group):
            return True
        ends = [*[each.offset for each in group[1:]], end]
        return all(self.shapes.is_uniform(each, ends[index]) for index, each in enumerate(group))

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Load) and ir.root_of(node.place) in self.members:
            if node.place not in self.members:
                found = self._find(node.place)
                if isinstance(found, View):
                    return found.load(self.out)
                return ir.Zero(node.type) if found is None else ir.Load(found)
            parts = [ir.Field(node.place, index) for index in range(ir.count_of(node.type))]
            return ir.Construct(node.type, [self.expression(ir.Load(each)) for each in parts])
        return None

    def _find(self, place: ir.Expr) -> ir.Expr | View | None:
        """None for a member that takes no room, and for its parts."""
        assert isinstance(place, (ir.Index, ir.Field, ir.Swizzle))
        if isinstance(place, ir.Field) and place.base in self.members:
            return self.members[place.base].get(place.member)
        base = self._find(place.base)
        if base is None:
            return None
        if not isinstance(place, ir.Index):
            number = place.index if isinstance(place, ir.Field) else place.indices()[0]
            return base.part(ir.u32(number)) if isinstance(base, View) else ir.part(base, number)
        index = self.expression(place.index)
        if not isinstance(base, View):
            return ir.Index(base, index, place.pos)
        return base.element(self.out.keep(index, "index"))


def _registers(group: list[ir.Member]) -> ir.Member:
    """Integers must not pass through floats, which may lose the bits of a NaN or a subnormal."""
    start = _start(group[0])
    end = max([each.offset + _extent(each.type, each) for each in group])
    scalar = ir.F32 if all(scalars_in(each.type) <= {ir.F32} for each in group) else ir.U32
    type = registers_for(end - start, scalar)
    name = "_".join([each.name for each in group[:_MAX_NAMES]])
    return ir.Member(name, type, offset=start, pos=group[0].pos)

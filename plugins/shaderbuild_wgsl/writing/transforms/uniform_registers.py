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
from shaderbuild.plugin import Context
from shaderbuild_wgsl.writing.layouts import Shapes, is_empty

_REGISTER: Final = 16
_MAX_UNROLLED: Final = 4
_MAX_NAMES: Final = 3


def run(module: ir.Module, context: Context) -> None:
    if not module.wide:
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
    return member.offset - member.offset % _REGISTER


def _is_float(type: ir.Type) -> bool:
    type = ir.innermost(type)
    if isinstance(type, ir.Struct):
        return all(_is_float(each.type) for each in type.members)
    return type.scalar is ir.F32


@final
class _Bytes:
    """A `type` in `registers`, at `fixed` plus each index of `terms` times its stride.

    `step` is the distance between a vector's components.
    """

    def __init__(
        self,
        registers: ir.Expr,
        type: ir.Type,
        member: ir.Member,
        fixed: int,
        terms: list[tuple[ir.Expr, int]],
        step: int = 4,
    ) -> None:
        self.registers = registers
        self.type = type
        self.member = member
        self.fixed = fixed
        self.terms = terms
        self.step = step

    def part(self, index: int) -> _Bytes:
        if not isinstance(self.type, ir.Struct):
            return self.element(ir.u32(index))
        member = self.type.members[index]
        return _Bytes(self.registers, member.type, member, self.fixed + member.offset, self.terms)

    def element(self, index: ir.Expr) -> _Bytes:
        type, stride, step = self.type, self.step, 4
        if isinstance(type, ir.Array):
            stride = type.stride
        elif isinstance(type, ir.Matrix):
            stride = self.member.matrix_stride or type.stride
            if self.member.row_major:
                stride, step = step, stride
        fixed, terms = self.fixed, self.terms
        if isinstance(index, ir.Constant):
            fixed += index.value * stride
        else:
            terms = [*terms, (ir.convert(index, ir.U32), stride)]
        return _Bytes(self.registers, ir.element_of(type), self.member, fixed, terms, step)

    def load(self, out: ir.Writer) -> ir.Expr:
        type, first = self.type, self.fixed % _REGISTER // 4
        value: ir.Expr
        if is_empty(self.member):
            return ir.Zero(type)
        is_known = all(stride % _REGISTER == 0 for _, stride in self.terms)
        if is_known and 0 < type.width <= 4 - first and (self.step == 4 or type.width == 1):
            value = ir.Load(ir.Index(self.registers, self._offset(_REGISTER)))
            letters = "xyzw"[first : first + type.width]
            return ir.bitcast(value if type.width == 4 else ir.Swizzle(value, letters), type)
        if type.width == 1:
            word = out.let("word", self._offset(4))
            register = ir.Index(self.registers, ir.binary("/", word, 4))
            return ir.bitcast(ir.Load(ir.Index(register, ir.binary("%", word, 4))), type)
        count = ir.count_of(type)
        if isinstance(type, ir.Array) and count > _MAX_UNROLLED:
            copy = out.var("copy", type)
            value, body = out.for_range(0, count)
            body.store(ir.Index(copy, value), self.element(value).load(body))
            return ir.Load(copy)
        return ir.Construct(type, [self.part(index).load(out) for index in range(count)])

    def _offset(self, unit: int) -> ir.Expr:
        total: ir.Expr = ir.u32(self.fixed // unit)
        for index, stride in self.terms:
            term = index if stride == unit else ir.binary("*", index, stride // unit)
            is_zero = isinstance(total, ir.Constant) and total.value == 0
            total = term if is_zero else ir.binary("+", total, term)
        return total


@final
class _Loads(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.UNIFORM)
        self.shapes = Shapes(True)
        self.members: dict[ir.Expr, dict[ir.Member, ir.Expr | _Bytes]] = {}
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
            places[old] = place if members[slot] is old else _Bytes(place, old.type, old, fixed, [])
        return made

    def _can_stay(self, group: list[ir.Member], end: int) -> bool:
        if any(each.type.traits & ir.traits.SCALARS for each in group):
            return True
        ends = [*[each.offset for each in group[1:]], end]
        return all(self.shapes.is_uniform(each, ends[index]) for index, each in enumerate(group))

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Load) and ir.root_of(node.place) in self.members:
            if node.place not in self.members:
                return self._load(self._find(node.place, node.type.width != 1), node.type)
            parts = [ir.Field(node.place, index) for index in range(ir.count_of(node.type))]
            return ir.Construct(node.type, [self.expression(ir.Load(each)) for each in parts])
        return None

    def _load(self, found: ir.Expr | _Bytes | None, type: ir.Type) -> ir.Expr:
        if found is None:
            return ir.Zero(type)
        return found.load(self.out) if isinstance(found, _Bytes) else ir.Load(found)

    def _find(self, place: ir.Expr, is_repeated: bool) -> ir.Expr | _Bytes | None:
        """None for a member that takes no room, and for its parts."""
        assert isinstance(place, (ir.Index, ir.Field, ir.Swizzle))
        if isinstance(place, ir.Field) and place.base in self.members:
            return self.members[place.base].get(place.member)
        base = self._find(place.base, is_repeated)
        if base is None:
            return None
        if not isinstance(place, ir.Index):
            number = place.index if isinstance(place, ir.Field) else place.indices()[0]
            return base.part(number) if isinstance(base, _Bytes) else ir.part(base, number)
        index = self.expression(place.index)
        if not isinstance(base, _Bytes):
            return ir.Index(base, index, place.pos)
        return base.element(self.out.keep(index, "index") if is_repeated else index)


def _registers(group: list[ir.Member]) -> ir.Member:
    """Integers must not pass through floats, which may lose the bits of a NaN or a subnormal."""
    start = _start(group[0])
    end = max([each.offset + _extent(each.type, each) for each in group])
    scalar = ir.F32 if all(_is_float(each.type) for each in group) else ir.U32
    type = ir.array(ir.vector(scalar, 4), ir.round_up(end - start, _REGISTER) // _REGISTER)
    name = "_".join([each.name for each in group[:_MAX_NAMES]])
    return ir.Member(name, type, offset=start, pos=group[0].pos)

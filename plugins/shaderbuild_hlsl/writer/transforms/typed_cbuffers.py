"""With the option `typed_cbuffers`, keep a uniform buffer's members, and pad them into place.

A debugger then shows them by name. HLSL starts each struct, array element and matrix row on a
16-byte register, and lets the next member use what is left of the last one. So each of those is
padded to whole registers, and each gap is filled:

    struct S { a: f32, @align(16) b: f32 }   ->   struct S_padded { a, pad_at_4, ..., b, ... }
    array<vec3f, 4>                          ->   array<struct { value: vec3f, pad_at_12: u32 }, 4>
    mat3x3f                                  ->   mat3x4f

Only these matrices are `row_major`, so a struct that holds one is never the author's own.

Loading a whole value of such a type strips the padding again. A buffer stays raw if padding cannot
give it WGSL's layout: if it has a scalar that is not 32 bits wide, a matrix with two rows, or a
struct, an array or a stride that is not on a multiple of 16 bytes. So does an array of buffers.
"""

from __future__ import annotations

from functools import partial
from typing import final

from shaderbuild import ir
from shaderbuild.lowering import REGISTER, Lowering, each_part, is_in, part_at, short_name
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.state import Declaration, declaration_of, output_of


def run(module: ir.Module, context: Context) -> None:
    if not context.options["typed_cbuffers"]:
        return
    padding = _Padding(module, output_of(context).row_major_structs)
    for index, variable in enumerate(module.variables):
        is_settled = declaration_of(variable).packed or "descriptors" in variable.decorations
        if variable.space == "uniform" and not is_settled:
            type = padding.padded(variable.store)
            if type is not None:
                made = variable.remade("uniform", type, "read")
                made.state = Declaration(packed=True, typed=True)
                module.variables[index] = padding.buffers[variable] = made
    padding.run()


def _size(type: ir.Type) -> int:
    """The bytes that a padded type takes in a cbuffer."""
    return type.size if type.width else ir.round_up(type.size, REGISTER)


@final
class _Padding(Lowering):
    def __init__(self, module: ir.Module, made: set[ir.Type]) -> None:
        super().__init__(module, ir.traits.UNIFORM)
        self.made = made
        self.buffers: dict[ir.Expr, ir.Variable] = {}
        self.types: dict[ir.Type, ir.Type | None] = {}
        self.indices: dict[ir.Type, list[int]] = {}
        """For each struct, where its members are in the padded one."""
        self.wrappers: dict[tuple[ir.Type, int], ir.Struct] = {}

    def padded(self, type: ir.Type) -> ir.Type | None:
        if type not in self.types:
            self.types[type] = None if type.traits & ir.traits.SCALARS else self._pad(type)
        return self.types[type]

    def _pad(self, type: ir.Type) -> ir.Type | None:
        if isinstance(type, ir.Matrix):
            return None if type.rows == 2 else ir.matrix(type.element, type.columns, 4)
        if isinstance(type, ir.Struct):
            return self._pad_struct(type)
        if not isinstance(type, ir.Array):
            return type
        element = self.padded(type.element)
        if element is None or type.stride % REGISTER:
            return None
        # DXC's SPIR-V path gives matrices no stride where they are two arrays deep.
        is_nested = isinstance(element, ir.Array) and isinstance(element.element, ir.Matrix)
        if _size(element) < type.stride or is_nested:
            key = (element, type.stride)
            if key not in self.wrappers:
                members = [ir.Member("value", element, offset=0)]
                _fill(members, _size(element), type.stride)
                self.wrappers[key] = ir.Struct(short_name(type.element) + "_element", members)
            element = self.wrappers[key]
            self.made.add(element)
        return ir.array(element, type.count, type.stride)

    def _pad_struct(self, struct: ir.Struct) -> ir.Type | None:
        members: list[ir.Member] = []
        indices: list[int] = []
        end, is_same = 0, True
        for member in struct.members:
            type, offset = self.padded(member.type), member.offset
            is_usual = not member.row_major and member.matrix_stride in (0, REGISTER)
            if type is None or offset < end or not is_usual:
                return None
            if offset % REGISTER and offset % REGISTER + _size(type) > REGISTER:
                return None
            _fill(members, end, offset)
            indices.append(len(members))
            members.append(ir.Member(member.name, type, offset=offset, pos=member.pos))
            end, has_matrix = offset + _size(type), isinstance(ir.innermost(type), ir.Matrix)
            is_same = is_same and type is member.type and not has_matrix
        _fill(members, end, ir.round_up(struct.size, REGISTER))
        self.indices[struct] = indices
        if is_same and len(members) == len(indices):
            return struct
        padded = ir.Struct(struct.name + "_padded", members, struct.pos)
        self.made.add(padded)
        return padded

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Load) and is_in("uniform", node.place):
            if ir.root_of(node.place) in self.buffers:
                padded = ir.Load(self._place(node.place), node.pos)
                return self._stripped(self.out, padded, node.type)
        return None

    def _place(self, place: ir.Expr) -> ir.Expr:
        if isinstance(place, ir.Field):
            return ir.Field(self._place(place.base), self.indices[place.struct][place.index])
        if isinstance(place, ir.Index):
            return self._element(self._place(place.base), self.expression(place.index))
        if isinstance(place, ir.Swizzle):
            return ir.Swizzle(self._place(place.base), place.letters)
        return self.buffers[place]

    def _element(self, base: ir.Expr, index: ir.Expr) -> ir.Expr:
        element = ir.Index(base, index)
        type = ir.store_of(element.type)
        is_wrapped = isinstance(type, ir.Struct) and type in self.wrappers.values()
        return ir.Field(element, 0) if is_wrapped else element

    def _stripped(self, out: ir.Writer, value: ir.Expr, type: ir.Type) -> ir.Expr:
        if isinstance(value.type, ir.Array) and isinstance(value.type.element, ir.Matrix):
            # One at a time, since DXC does not reorder them in every copy of a whole array.
            return self._copy(out, value, type)
        if value.type is type:
            return value
        if type.width:
            return ir.Swizzle(value, "xyz")
        name = "unpadded_" + short_name(type)
        return self.call(name, {"padded": value}, partial(self._copy, type=type), -1, type)

    def _copy(self, out: ir.Writer, padded: ir.Expr, type: ir.Type) -> ir.Expr:
        value = out.var("value", type)
        for body, index in each_part(out, type):
            if isinstance(type, ir.Struct):
                source: ir.Expr = ir.Field(padded, self.indices[type][ir.evaluate(index, {})])
            else:
                source = self._element(padded, index)
            place = part_at(value, index)
            body.store(place, self._stripped(body, source, ir.store_of(place.type)))
        return ir.Load(value)


def _fill(members: list[ir.Member], start: int, end: int) -> None:
    """Append members that take exactly the bytes from `start` to `end`."""
    while start < end:
        type: ir.Type = ir.U32
        if start % REGISTER == 0 and end - start >= REGISTER:
            count = (end - start) // REGISTER
            type = ir.vector(ir.U32, 4) if count == 1 else ir.array(ir.vector(ir.U32, 4), count)
        members.append(ir.Member(f"pad_at_{start}", type, offset=start))
        start += type.size

"""Arithmetic on addresses in physical storage."""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import recast
from shaderbuild_spirv.reader.binary import Fault
from shaderbuild_spirv.reader.unit import ADDRESS


def advanced(address: ir.Expr, index: ir.Expr, stride: int) -> ir.Expr:
    """An address, `index` strides on."""
    signed = recast(index, ir.scalar_type("int", index.type.size))
    distance = recast(recast(signed, ir.I64), ir.U64)
    if isinstance(distance, ir.Constant):
        if not distance.value * stride:
            return address
        distance = ir.constant(ir.U64, distance.value * stride)
    else:
        distance = ir.binary("*", distance, stride)
    is_cast = isinstance(address, ir.Bitcast) and address.operand.type is ir.U64
    start = address.operands()[0] if is_cast else ir.Bitcast(ir.U64, address)
    return ir.Bitcast(ADDRESS, ir.Binary("+", start, distance))


def address_of(place: ir.Expr) -> ir.Expr:
    """Where a place in physical storage lies."""
    if isinstance(place, ir.Field):
        if not place.member.row_major and not place.member.matrix_stride:
            return advanced(address_of(place.base), ir.u32(1), place.member.offset)
    elif isinstance(place, ir.Swizzle):
        size = ir.store_of(place.type).size
        return advanced(address_of(place.base), ir.u32(place.indices()[0]), size)
    elif isinstance(place, ir.Index):
        whole = ir.store_of(place.base.type)
        if isinstance(place.base, ir.Variable):
            return place.index
        stride = ir.store_of(place.type).size
        if isinstance(whole, (ir.Array, ir.Matrix)):
            stride = whole.stride
        return advanced(address_of(place.base), place.index, stride)
    raise Fault("a pointer into a matrix with a layout of its own cannot be kept as a value")

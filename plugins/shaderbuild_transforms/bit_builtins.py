"""Reduce the bit built-ins to the four that every target has, on u32 alone.

`countOneBits`, `reverseBits`, `firstLeadingBit` and `firstTrailingBit` of u32 scalars and vectors
stay. The others, and all other integer types, are made from those and from shifts.

    countLeadingZeros(x)     ->   31u - firstLeadingBit(x)
    countTrailingZeros(x)    ->   min(firstTrailingBit(x), 32u)
    extractBits(x, 4u, 8u)   ->   (x >> 4u) & 255u

An offset and a count that are not constant are cut down to the type's width, as WGSL says.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import Lowering, named_arguments, named_for, recast, unsigned_of
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    Lowering(module, ir.traits.BITS).replace(ir.Builtin, _lower)


def _lower(rewriter: Lowering, node: ir.Builtin) -> ir.Expr:
    if not node.overload.traits & ir.traits.BITS:
        return node
    name, scalar = node.name, ir.scalar_of(node.type)
    if len(node.arguments) > 1:
        return _field(rewriter, node)
    if scalar.size < 8 and (scalar.lowest == 0 or name != "firstLeadingBit"):
        return _mapped(rewriter.out, name, node.arguments[0])
    function, arguments = named_for(name, node.type), {"x": node.arguments[0]}
    return rewriter.call(function, arguments, lambda out, x: _mapped(out, name, x), node.pos)


def _field(rewriter: Lowering, node: ir.Builtin) -> ir.Expr:
    arguments, extracts = node.arguments, node.name == "extractBits"
    offset, count = arguments[-2], arguments[-1]
    if isinstance(offset, ir.Constant) and isinstance(count, ir.Constant):
        start = min(offset.value, _bits(node))
        length = min(count.value, _bits(node) - start)
        if extracts:
            return _extract_fixed(arguments[0], start, length)
        return _insert_fixed(arguments[0], arguments[1], start, length)
    name, body = named_for(node.name, node.type), _extract if extracts else _insert
    return rewriter.call(name, named_arguments(node), body, node.pos)


def _bits(value: ir.Expr) -> int:
    return ir.scalar_of(value.type).size * 8


def _shift(op: str, value: ir.Expr, count: int) -> ir.Expr:
    return ir.binary(op, value, count) if count else value


def _shift_by(op: str, value: ir.Expr, count: ir.Expr) -> ir.Expr:
    return ir.binary(op, value, ir.splat(count, value.type.width))


def _mapped(out: ir.Writer, name: str, value: ir.Expr) -> ir.Expr:
    scalar, bits = ir.scalar_of(value.type), _bits(value)
    if name == "firstLeadingBit" and scalar.lowest < 0:
        # That of a negative number is its first clear bit.
        value = ir.binary("^", value, _shift(">>", value, bits - 1))
    value = recast(value, unsigned_of(scalar))
    if name == "reverseBits":
        return recast(_reversed(out, value), scalar)
    if name == "countLeadingZeros":
        result = ir.binary("-", bits - 1, _word(out, "firstLeadingBit", value))
    elif name == "countTrailingZeros":
        result = ir.builtin("min", _word(out, "firstTrailingBit", value), bits)
    else:
        result = _word(out, name, value)
    # "None" is all ones in the wider type too.
    return recast(recast(result, ir.I32) if bits > 32 else result, scalar)


def _halves(out: ir.Writer, value: ir.Expr) -> tuple[ir.Expr, ir.Expr]:
    low = out.let("low", recast(value, ir.U32))
    return low, out.let("high", recast(_shift(">>", value, 32), ir.U32))


def _word(out: ir.Writer, name: str, value: ir.Expr) -> ir.Expr:
    """A count or a position in an unsigned value of any width, as u32."""
    if _bits(value) <= 32:
        return ir.builtin(name, recast(value, ir.U32), pos=value.pos)
    low, high = _halves(out, value)
    in_low, in_high = ir.builtin(name, low), ir.builtin(name, high)
    if name == "countOneBits":
        return ir.binary("+", in_low, in_high)
    is_high = ir.binary("!=", high, 0) if name == "firstLeadingBit" else ir.binary("==", low, 0)
    return ir.builtin("select", in_low, ir.binary("|", in_high, 32), is_high)


def _reversed(out: ir.Writer, value: ir.Expr) -> ir.Expr:
    if _bits(value) <= 32:
        word = ir.builtin("reverseBits", recast(value, ir.U32), pos=value.pos)
        return _shift(">>", word, 32 - _bits(value))
    low, high = _halves(out, value)
    top = _shift("<<", recast(ir.builtin("reverseBits", low), ir.U64), 32)
    return ir.binary("|", top, recast(ir.builtin("reverseBits", high), ir.U64))


def _extract_fixed(value: ir.Expr, start: int, length: int) -> ir.Expr:
    bits = _bits(value)
    if length == 0:
        return ir.constant(value.type, 0)
    if start + length == bits:
        return _shift(">>", value, start)
    if ir.scalar_of(value.type).lowest < 0:
        return _shift(">>", _shift("<<", value, bits - start - length), bits - length)
    return ir.binary("&", _shift(">>", value, start), (1 << length) - 1)


def _insert_fixed(value: ir.Expr, new: ir.Expr, start: int, length: int) -> ir.Expr:
    if length == 0:
        return value
    mask = (1 << length) - 1 << start
    field = ir.binary("&", _shift("<<", new, start), mask)
    return ir.binary("|", ir.binary("&", value, ~mask), field)


def _cut(
    out: ir.Writer, value: ir.Expr, offset: ir.Expr, count: ir.Expr
) -> tuple[ir.Expr, ir.Expr]:
    bits = _bits(value)
    start = out.let("start", ir.builtin("min", offset, bits))
    return start, out.let("size", ir.builtin("min", count, ir.binary("-", bits, start)))


# In both, only an empty field makes a shift count too large, and that result is not chosen.
def _extract(out: ir.Writer, value: ir.Expr, offset: ir.Expr, count: ir.Expr) -> ir.Expr:
    start, size = _cut(out, value, offset, count)
    rest = out.let("rest", ir.binary("-", _bits(value), size))
    field = _shift_by(">>", _shift_by("<<", value, ir.binary("-", rest, start)), rest)
    return ir.builtin("select", field, ir.constant(value.type, 0), ir.binary("==", size, 0))


def _insert(
    out: ir.Writer, value: ir.Expr, new: ir.Expr, offset: ir.Expr, count: ir.Expr
) -> ir.Expr:
    start, size = _cut(out, value, offset, count)
    ones = ir.constant(unsigned_of(value.type), -1)
    placed = _shift_by("<<", _shift_by(">>", ones, ir.binary("-", _bits(value), size)), start)
    mask = out.let("mask", ir.splat(recast(placed, ir.scalar_of(value.type)), value.type.width))
    field = ir.binary("&", _shift_by("<<", new, start), mask)
    result = ir.binary("|", ir.binary("&", value, ir.Unary("~", mask)), field)
    return ir.builtin("select", result, value, ir.binary("==", size, 0))

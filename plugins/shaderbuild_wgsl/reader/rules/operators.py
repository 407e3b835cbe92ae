"""Which operands each operator takes."""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild_wgsl.reader.reporting import Invalid
from shaderbuild_wgsl.reader.rules.conversions import concrete, converted
from shaderbuild_wgsl.reader.rules.language import Language


def unary(language: Language, op: str, operand: ir.Expr, pos: int) -> ir.Expr:
    """`-`, `!` or `~`."""
    type = operand.type
    if type.width:
        scalar = ir.scalar_of(type)
        if op == "-":
            allowed = scalar.is_float or scalar.kind == "int"
        else:
            allowed = scalar is ir.BOOL if op == "!" else scalar.is_integer
        if allowed:
            return language.fold(ir.Unary(op, operand, pos))
    raise Invalid(f"the operator '{op}' does not take {type.name}", pos, end=pos + 1)


def binary(language: Language, op: str, left: ir.Expr, right: ir.Expr, pos: int) -> ir.Expr:
    """Any but `&&` and `||`."""
    left_type, right_type = left.type, right.type
    first, second = left_type.scalar, right_type.scalar
    is_shift = op == "<<" or op == ">>"
    if first is not None and second is not None and (is_shift or first is not second):
        wanted = ir.U32 if is_shift else first
        if ir.converts(second, wanted):
            right_type = ir.with_scalar(right_type, wanted)
        elif not is_shift and ir.converts(first, second):
            left_type = ir.with_scalar(left_type, second)
    if not ir.binary_fits(op, left_type, right_type):
        raise refusal(op, left.type, right.type, pos)
    left, right = converted(language, left, left_type), converted(language, right, right_type)
    if isinstance(right, ir.Constant):
        return language.fold(ir.Binary(op, left, right, pos))
    return ir.Binary(op, concrete(language, left) if is_shift else left, right, pos)


def refusal(op: str, left: ir.Type, right: ir.Type, pos: int) -> Invalid:
    message = f"the operator '{op}' does not take {left.name} and {right.name}"
    first, second = left.scalar, right.scalar
    if op == "&&" or op == "||":
        message += f"; for vectors, use '{op[0]}'" if first is second is ir.BOOL else ""
    elif first is not None and second is not None:
        if op == "<<" or op == ">>":
            message += "; a shift count is u32" if not ir.converts(second, ir.U32) else ""
        elif not (ir.converts(first, second) or ir.converts(second, first)):
            message += "; WGSL converts nothing by itself, so convert one side"
    return Invalid(message, pos, end=pos + len(op))

"""Which operands each operator takes."""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild_wgsl.reader.reporting import Invalid
from shaderbuild_wgsl.reader.rules.conversions import as_scalar, concrete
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
    first, second = left.type.scalar, right.type.scalar
    if first is None or second is None:
        raise refusal(op, left.type, right.type, pos)
    if op == "<<" or op == ">>":
        shaped_alike = left.type.width != 0 and left.type.width == right.type.width
        if not (shaped_alike and first.is_integer and ir.converts(second, ir.U32)):
            raise refusal(op, left.type, right.type, pos)
        right = as_scalar(language, right, ir.U32)
        if not isinstance(right, ir.Constant):
            left = concrete(language, left)
        return language.fold(ir.Binary(op, left, right, pos))
    scalar = first
    if first is not second and not ir.converts(second, first):
        if not ir.converts(first, second):
            raise refusal(op, left.type, right.type, pos)
        scalar = second
    if not _takes(op, scalar, left.type, right.type):
        raise refusal(op, left.type, right.type, pos)
    left, right = as_scalar(language, left, scalar), as_scalar(language, right, scalar)
    node = ir.Binary(op, left, right, pos)
    return language.fold(node) if isinstance(right, ir.Constant) else node


def _takes(op: str, scalar: ir.Scalar, left: ir.Type, right: ir.Type) -> bool:
    if left.width == 0 or right.width == 0:
        return _takes_matrix(op, left, right)
    if op == "*" or op == "+" or op == "-" or op == "/" or op == "%":
        fits = left.width == right.width or left.width == 1 or right.width == 1
        return fits and scalar is not ir.BOOL
    if left.width != right.width:
        return False
    if op == "&" or op == "|":
        return not scalar.is_float
    if op == "^":
        return scalar.is_integer
    return op == "==" or op == "!=" or scalar is not ir.BOOL


def _takes_matrix(op: str, left: ir.Type, right: ir.Type) -> bool:
    if op == "*":
        if left.width == 1 or right.width == 1:
            return True
        return ir.count_of(left) == (right.rows if isinstance(right, ir.Matrix) else right.width)
    if isinstance(left, ir.Matrix) and isinstance(right, ir.Matrix):
        return (op == "+" or op == "-") and left is ir.with_scalar(right, left.element)
    return False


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

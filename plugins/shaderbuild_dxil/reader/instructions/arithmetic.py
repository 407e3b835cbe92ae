"""LLVM's operators, comparisons and casts.

An unsigned division by zero gives all ones, and a signed one the undefined value. A shift uses only
the low bits of its count. A float that is too large for an integer gives the nearest one, and a NaN
gives zero.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.errors import unsupported
from shaderbuild_dxil.reader.functions.code import Code, Readers
from shaderbuild_dxil.reader.instructions.memory import operand_value
from shaderbuild_dxil.reader.scalars import as_signed, as_unsigned, or_zero, reinterpret, select

_FLOAT_OPERATORS: Final = {"fadd": "+", "fsub": "-", "fmul": "*", "fdiv": "/", "frem": "%"}
_INTEGER_OPERATORS: Final = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
_BOOLEAN_OPERATORS: Final = _INTEGER_OPERATORS | {"add": "!=", "sub": "!=", "mul": "&", "xor": "!="}
_FIRST_INTEGER_PREDICATE: Final = 32
_FIRST_SIGNED_PREDICATE: Final = 38
_INTEGER_PREDICATES: Final = "== != > >= < <= > >= < <=".split()
_ORDERED_PREDICATES: Final = {1: "==", 2: ">", 3: ">=", 4: "<", 5: "<="}
_UNORDERED: Final = 8
_UNEQUAL: Final = 14


def _float_operator(code: Code, instruction: Value) -> None:
    left, right = code.values(instruction.operands)
    result = code.define(instruction, ir.Binary(_FLOAT_OPERATORS[instruction.op], left, right))
    # DXC marks all arithmetic as fast, unless a `precise` value depends on it.
    if isinstance(result, ir.Let) and not instruction.number:
        result.precise = True


def _integer_operator(code: Code, instruction: Value) -> None:
    left, right = code.values(instruction.operands)
    operators = _BOOLEAN_OPERATORS if left.type is ir.BOOL else _INTEGER_OPERATORS
    code.define(instruction, ir.Binary(operators[instruction.op], left, right))


def _shift(code: Code, instruction: Value) -> None:
    value, count = code.values(instruction.operands)
    mask, count = value.type.size * 8 - 1, ir.convert(count, ir.U32)
    if isinstance(count, ir.Constant):
        count = ir.u32(count.value & mask)
    else:
        count = ir.binary("&", count, mask)
    if instruction.op == "ashr":
        value = as_signed(code.extended(instruction.operands[0]))
        code.define(instruction, as_unsigned(ir.Binary(">>", value, count)))
    else:
        code.define(instruction, ir.Binary("<<" if instruction.op == "shl" else ">>", value, count))


def divide_unsigned(code: Code, operator: str, left: ir.Expr, right: ir.Expr) -> ir.Expr:
    if isinstance(right, ir.Constant) and right.value:
        return ir.Binary(operator, left, right)
    is_zero = code.keep(ir.binary("==", right, 0), "by_zero")
    result = ir.Binary(operator, left, select(right, ir.constant(right.type, 1), is_zero))
    return select(result, ir.constant(left.type, -1), is_zero)


def _unsigned_division(code: Code, instruction: Value) -> None:
    left, right = code.values(instruction.operands)
    operator = "/" if instruction.op == "udiv" else "%"
    code.define(instruction, divide_unsigned(code, operator, left, right))


def _signed_division(code: Code, instruction: Value) -> None:
    left, right = [code.extended(each) for each in instruction.operands]
    scalar = ir.scalar_of(left.type)
    fails: ir.Expr | None = None
    if not isinstance(right, ir.Constant) or right.value in (0, scalar.highest):
        is_lowest = ir.binary("==", left, scalar.highest // 2 + 1)
        overflows = ir.binary("&", is_lowest, ir.binary("==", right, scalar.highest))
        fails = code.keep(ir.binary("|", ir.binary("==", right, 0), overflows), "fails")
        right = code.keep(select(right, ir.constant(scalar, 1), fails))
    result = as_unsigned(ir.Binary("/", as_signed(left), as_signed(right)))
    if instruction.op == "srem":
        result = ir.Binary("-", left, ir.Binary("*", result, right))
    code.define(
        instruction, result if fails is None else select(result, code.undefined(scalar), fails)
    )


def _compare_integers(code: Code, instruction: Value) -> None:
    left, right = code.values(instruction.operands)
    operator = _INTEGER_PREDICATES[instruction.number - _FIRST_INTEGER_PREDICATE]
    if instruction.number >= _FIRST_SIGNED_PREDICATE:
        left, right = [as_signed(code.extended(each)) for each in instruction.operands]
    elif left.type is ir.BOOL and operator != "==" and operator != "!=":
        left, right = ir.convert(left, ir.U32), ir.convert(right, ir.U32)
    code.define(instruction, ir.Binary(operator, left, right))


def _compare_floats(code: Code, instruction: Value) -> None:
    """A predicate has a bit for each outcome: equal, greater, less and unordered."""
    left, right = code.values(instruction.operands)
    predicate = instruction.number
    if predicate == _UNEQUAL:
        code.define(instruction, ir.Binary("!=", left, right))
        return
    ordered = predicate ^ 15 if predicate & _UNORDERED else predicate
    result: ir.Expr = ir.constant(ir.BOOL, False)
    if ordered in _ORDERED_PREDICATES:
        result = ir.Binary(_ORDERED_PREDICATES[ordered], left, right)
    elif ordered == 6:
        result = ir.Binary("|", ir.Binary("<", left, right), ir.Binary(">", left, right))
    elif ordered:
        result = ir.negate(ir.Binary("|", ir.builtin("isNan", left), ir.builtin("isNan", right)))
    code.define(instruction, ir.negate(result) if predicate & _UNORDERED else result)


def _select(code: Code, instruction: Value) -> None:
    condition, chosen, otherwise = [operand_value(code, each) for each in instruction.operands]
    code.define(instruction, select(otherwise, chosen, condition))


def float_to_integer(code: Code, value: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    """`scalar` says whether the integer has a sign. The result is held as an unsigned one."""
    value = code.keep(ir.convert(value, ir.F32) if value.type is ir.F16 else value)
    result = or_zero(ir.convert(value, scalar), ir.binary(">", value, float(scalar.lowest)))
    if scalar.lowest:
        is_low = ir.binary("<=", value, float(scalar.lowest))
        result = select(result, ir.constant(scalar, scalar.lowest), is_low)
    is_high = ir.binary(">=", value, float(scalar.highest + 1))
    return as_unsigned(select(result, ir.constant(scalar, scalar.highest), is_high))


def _cast(code: Code, instruction: Value) -> None:
    if instruction.type.kind == "pointer":
        return
    op, operand = instruction.op, instruction.operands[0]
    value = code.extended(operand) if op == "sext" or op == "sitofp" else code.value(operand)
    scalar = code.scalar(instruction.type)
    if op == "bitcast":
        if scalar.size != value.type.size:
            raise unsupported("the bits of a `min16float`")
        result = reinterpret(value, scalar)
    elif scalar is ir.BOOL:
        result = ir.binary("!=", ir.binary("&", value, 1) if op == "trunc" else value, 0)
    elif op == "fptosi" or op == "fptoui":
        kind = "int" if op == "fptosi" else "uint"
        result = float_to_integer(code, value, ir.scalar_type(kind, scalar.size))
    elif op == "sext":
        result = as_unsigned(ir.convert(as_signed(value), ir.scalar_type("int", scalar.size)))
    else:
        result = ir.convert(as_signed(value) if op == "sitofp" else value, scalar)
    code.define(instruction, result)


def _extract(code: Code, instruction: Value) -> None:
    code.define(instruction, code.value(instruction.operands[0], instruction.number))


READERS: Final[Readers] = {
    " ".join(_FLOAT_OPERATORS): _float_operator,
    " ".join(_INTEGER_OPERATORS): _integer_operator,
    "shl lshr ashr": _shift,
    "udiv urem": _unsigned_division,
    "sdiv srem": _signed_division,
    "icmp": _compare_integers,
    "fcmp": _compare_floats,
    "select": _select,
    "trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext bitcast": _cast,
    "extractvalue": _extract,
}

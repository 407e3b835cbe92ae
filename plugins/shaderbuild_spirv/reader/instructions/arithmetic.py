"""Arithmetic, bits, logic and comparison.

In SPIR-V the opcode says whether integers are signed, and in the IR their type does. So operands
are cast to what the opcode means, and the result to the type that was asked for.
"""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import recast
from shaderbuild_spirv.reader.binary import Fault, Instruction
from shaderbuild_spirv.reader.functions.code import Code, Readers

_ORDERINGS: Final = {
    "LessThan": "<",
    "LessThanEqual": "<=",
    "GreaterThan": ">",
    "GreaterThanEqual": ">=",
}
_OPPOSITES: Final = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_OPERATORS: Final[dict[str, tuple[str, str]]] = {
    "FAdd": ("+", "float"),
    "FSub": ("-", "float"),
    "FMul": ("*", "float"),
    "FDiv": ("/", "float"),
    "FRem": ("%", "float"),
    "FOrdEqual": ("==", "float"),
    "FUnordNotEqual": ("!=", "float"),
    "IAdd": ("+", "integer"),
    "ISub": ("-", "integer"),
    "IMul": ("*", "integer"),
    "IEqual": ("==", "integer"),
    "INotEqual": ("!=", "integer"),
    "BitwiseAnd": ("&", "integer"),
    "BitwiseOr": ("|", "integer"),
    "BitwiseXor": ("^", "integer"),
    "SDiv": ("/", "int"),
    "SRem": ("%", "int"),
    "UDiv": ("/", "uint"),
    "UMod": ("%", "uint"),
    "LogicalEqual": ("==", "bool"),
    "LogicalNotEqual": ("!=", "bool"),
    **{"FOrd" + name: (op, "float") for name, op in _ORDERINGS.items()},
    **{"S" + name: (op, "int") for name, op in _ORDERINGS.items()},
    **{"U" + name: (op, "uint") for name, op in _ORDERINGS.items()},
}
_UNARY: Final[dict[str, tuple[str, str]]] = {
    "FNegate": ("-", "float"),
    "SNegate": ("-", "int"),
    "Not": ("~", "integer"),
    "LogicalNot": ("!", "bool"),
}
_FUNCTIONS: Final[dict[str, tuple[str, str]]] = {
    "FMod": ("floorMod", "float"),
    "SMod": ("floorMod", "int"),
    "Dot": ("dot", "float"),
    "FmaKHR": ("fma", "float"),
    "IsNan": ("isNan", "float"),
    "IsInf": ("isInf", "float"),
    "FOrdNotEqual": ("lessOrGreater", "float"),
    "LessOrGreater": ("lessOrGreater", "float"),
    "Any": ("any", "bool"),
    "All": ("all", "bool"),
    "BitReverse": ("reverseBits", "integer"),
    "QuantizeToF16": ("quantizeToF16", "float"),
    **{
        name + grade: (name.lower() + grade, "float")
        for name in ("DPdx", "DPdy", "Fwidth")
        for grade in ("", "Fine", "Coarse")
    },
}
_SHIFTS: Final[dict[str, tuple[str, str]]] = {
    "ShiftLeftLogical": ("<<", "integer"),
    "ShiftRightLogical": (">>", "uint"),
    "ShiftRightArithmetic": (">>", "int"),
}


def _pair(code: Code, operands: list[int], kind: str) -> tuple[ir.Expr, ir.Expr]:
    left, right = code.number(operands[0], kind), code.number(operands[1], kind)
    if isinstance(left, ir.Constant):
        return code.coerce(left, right.type), right
    return left, code.coerce(right, left.type)


def _binary(code: Code, instruction: Instruction) -> None:
    op, kind = _OPERATORS[instruction.name]
    left, right = _pair(code, instruction.operands, kind)
    code.define(instruction, ir.Binary(op, left, right, code.pos))


def _unordered(code: Code, instruction: Instruction) -> None:
    left, right = _pair(code, instruction.operands, "float")
    ordering = _ORDERINGS.get(instruction.name.removeprefix("FUnord"))
    if ordering is None:
        opposite = code.builtin("lessOrGreater", [left, right])
    else:
        opposite = ir.Binary(_OPPOSITES[ordering], left, right, code.pos)
    code.define(instruction, ir.Unary("!", opposite, code.pos))


def _logical(code: Code, instruction: Instruction) -> None:
    left, right = _pair(code, instruction.operands, "bool")
    op = "&" if instruction.name == "LogicalAnd" else "|"
    if left.type is ir.BOOL:
        op += op
        if right.traits & (ir.traits.DERIVATIVE | ir.traits.CALL):
            # A derivative needs the neighbours that a short circuit would turn away.
            right = code.keep(right)
    code.define(instruction, ir.Binary(op, left, right, code.pos))


def _unary(code: Code, instruction: Instruction) -> None:
    op, kind = _UNARY[instruction.name]
    code.define(instruction, ir.Unary(op, code.number(instruction.operands[0], kind), code.pos))


def _shift(code: Code, instruction: Instruction) -> None:
    op, kind = _SHIFTS[instruction.name]
    value = code.number(instruction.operands[0], kind)
    count = code.coerce(
        code.word(instruction.operands[1], ir.U32), ir.with_scalar(value.type, ir.U32)
    )
    code.define(instruction, ir.Binary(op, value, count, code.pos))


def _function(code: Code, instruction: Instruction) -> None:
    name, kind = _FUNCTIONS[instruction.name]
    arguments = [code.number(id, kind) for id in instruction.operands]
    if name.startswith(("dpd", "fwidth")):
        type = arguments[0].type
        result = code.builtin(name, [ir.convert(arguments[0], ir.F32)])
        code.define(instruction, ir.convert(result, ir.scalar_of(type)))
    else:
        code.define(instruction, code.builtin(name, arguments))


def _product(code: Code, instruction: Instruction) -> None:
    left, right = code.take(instruction.operands[0]), code.take(instruction.operands[1])
    first, second, name = left.type, right.type, instruction.name
    across = first.columns if isinstance(first, ir.Matrix) else first.width
    down = second.rows if isinstance(second, ir.Matrix) else second.width
    fits = isinstance(first, ir.Matrix) == name.startswith("Matrix") and across > 1
    fits = fits and isinstance(second, ir.Matrix) == name.endswith("Matrix")
    fits = fits and down == (1 if name.endswith("Scalar") else across)
    if not fits or first.scalar is not second.scalar or not ir.scalar_of(first).is_float:
        raise Fault(f"it cannot multiply {first.name} by {second.name}")
    code.define(instruction, ir.Binary("*", left, right, code.pos))


def _outer_product(code: Code, instruction: Instruction) -> None:
    type = code.unit.type(instruction.type)
    if not isinstance(type, ir.Matrix):
        raise Fault("its result must be a matrix")
    column = code.repeatable(code.take_as(instruction.operands[0], type.column))
    row = code.repeatable(
        code.take_as(instruction.operands[1], ir.vector(type.element, type.columns))
    )
    columns = [ir.binary("*", column, code.part(row, index)) for index in range(type.columns)]
    code.define(instruction, ir.Construct(type, columns, code.pos))


def _transpose(code: Code, instruction: Instruction) -> None:
    code.define(instruction, code.builtin("transpose", [code.take(instruction.operands[0])]))


def _bit_count(code: Code, instruction: Instruction) -> None:
    count = code.builtin("countOneBits", [code.number(instruction.operands[0], "integer")])
    code.define(instruction, recast(count, _integer_result(code, instruction)))


def _integer_result(code: Code, instruction: Instruction) -> ir.Scalar:
    scalar = code.unit.type(instruction.type).scalar
    if scalar is None or not scalar.is_integer:
        raise Fault("its result must be of integers")
    return scalar


def _bit_field(code: Code, instruction: Instruction) -> None:
    operands, name = instruction.operands, instruction.name
    if name == "BitFieldInsert":
        base, bits = _pair(code, operands, "integer")
        function, values = "insertBits", [base, bits]
    else:
        kind = "int" if name == "BitFieldSExtract" else "uint"
        function, values = "extractBits", [code.number(operands[0], kind)]
    values += [code.word(id, ir.U32) for id in operands[len(values) :]]
    code.define(instruction, code.builtin(function, values))


def _with_overflow(code: Code, instruction: Instruction) -> None:
    name, type = instruction.name, code.unit.type(instruction.type)
    first, second = _pair(code, instruction.operands, "int" if name[0] == "S" else "uint")
    left, right = code.keep(first), code.keep(second)
    scalar = ir.scalar_of(left.type)
    if name == "IAddCarry":
        low = code.keep(ir.Binary("+", left, right, code.pos))
        high = ir.convert(ir.Binary("<", low, left), scalar)
    elif name == "ISubBorrow":
        low, high = ir.binary("-", left, right), ir.convert(ir.Binary("<", left, right), scalar)
    else:
        low, high = ir.binary("*", left, right), code.builtin("mulHigh", [left, right])
    code.define(instruction, pair_of(code, type, low, high))


def pair_of(code: Code, type: ir.Type, first: ir.Expr, second: ir.Expr) -> ir.Expr:
    """The struct of two members that several instructions give."""
    if not isinstance(type, ir.Struct) or len(type.members) != 2:
        raise Fault("its result must be a struct of two members")
    parts = [code.coerce(first, type.members[0].type), code.coerce(second, type.members[1].type)]
    return ir.Construct(type, parts, code.pos)


def _integer_dot(code: Code, instruction: Instruction) -> None:
    name, operands = instruction.name, instruction.operands
    result = _integer_result(code, instruction)
    scalar = ir.scalar_type("uint" if name[0] == "U" else "int", result.size)
    vectors: list[ir.Expr] = []
    for index, kind in enumerate([scalar.kind, "int" if name.startswith("SDot") else "uint"]):
        value = code.number(operands[index], kind)
        if value.type.width == 1:
            unpack = "unpack4xI8" if kind == "int" else "unpack4xU8"
            value = code.builtin(unpack, [recast(value, ir.U32)])
        vectors.append(recast(value, scalar))
    total = code.builtin("dot", vectors)
    if name.endswith("AccSat"):
        total = _saturating_sum(code.keep(total), code.keep(code.take_as(operands[2], scalar)))
    code.define(instruction, total)


def _saturating_sum(first: ir.Expr, second: ir.Expr) -> ir.Expr:
    """The second is first clamped to the room that the first leaves."""
    scalar = ir.scalar_of(first.type)
    if scalar.kind == "uint":
        return ir.binary("+", first, ir.builtin("min", second, ir.Unary("~", first)))
    low = ir.binary("-", scalar.lowest, ir.builtin("min", first, 0))
    high = ir.binary("-", scalar.highest, ir.builtin("max", first, 0))
    return ir.binary("+", first, ir.builtin("clamp", second, low, high))


READERS: Final[Readers] = {
    " ".join(_OPERATORS): _binary,
    " ".join(_UNARY): _unary,
    " ".join(_SHIFTS): _shift,
    " ".join(_FUNCTIONS): _function,
    " ".join(["FUnord" + name for name in [*_ORDERINGS, "Equal"]]): _unordered,
    "LogicalAnd LogicalOr": _logical,
    "VectorTimesScalar MatrixTimesScalar VectorTimesMatrix MatrixTimesVector": _product,
    "MatrixTimesMatrix": _product,
    "OuterProduct": _outer_product,
    "Transpose": _transpose,
    "BitCount": _bit_count,
    "BitFieldInsert BitFieldSExtract BitFieldUExtract": _bit_field,
    "IAddCarry ISubBorrow UMulExtended SMulExtended": _with_overflow,
    "SDot UDot SUDot SDotAccSat UDotAccSat SUDotAccSat": _integer_dot,
}

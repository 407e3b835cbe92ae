"""DXIL's operations on floats. A minimum, a maximum and `saturate` pass over a NaN."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import joined
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.functions.code import Code, Readers
from shaderbuild_dxil.reader.instructions.arithmetic import float_to_integer
from shaderbuild_dxil.reader.opcodes import arguments_of, operation_of
from shaderbuild_dxil.reader.scalars import from_words, reinterpret, to_words

_BUILTINS: Final = {
    **{name: name.lower() for name in "Cos Sin Tan Acos Asin Atan Sqrt Fma".split()},
    "FAbs": "abs",
    "IsNaN": "isNan",
    "IsInf": "isInf",
    "Hcos": "cosh",
    "Hsin": "sinh",
    "Htan": "tanh",
    "Exp": "exp2",
    "Frc": "fract",
    "Log": "log2",
    "Rsqrt": "inverseSqrt",
    "Round_ne": "round",
    "Round_ni": "floor",
    "Round_pi": "ceil",
    "Round_z": "trunc",
    "FMax": "nanMax",
    "FMin": "nanMin",
}
_DERIVATIVES: Final = {
    "DerivCoarseX": "dpdxCoarse",
    "DerivCoarseY": "dpdyCoarse",
    "DerivFineX": "dpdxFine",
    "DerivFineY": "dpdyFine",
}
_LEAST_NORMAL: Final = {2: 2.0**-14, 4: 2.0**-126, 8: 2.0**-1022}


def _builtin(code: Code, call: Value) -> None:
    code.define(call, ir.builtin(_BUILTINS[operation_of(call)], *code.values(arguments_of(call))))


def _saturate(code: Code, call: Value) -> None:
    code.define(call, ir.builtin("nanClamp", code.value(arguments_of(call)[0]), 0.0, 1.0))


def _classify(code: Code, call: Value) -> None:
    value = code.value(arguments_of(call)[0])
    result = ir.negate(ir.Binary("|", ir.builtin("isNan", value), ir.builtin("isInf", value)))
    if operation_of(call) == "IsNormal":
        is_large = ir.binary(">=", ir.builtin("abs", value), _LEAST_NORMAL[value.type.size])
        result = ir.Binary("&", result, is_large)
    code.define(call, result)


def _multiply_add(code: Code, call: Value) -> None:
    a, b, c = code.values(arguments_of(call))
    code.define(call, ir.Binary("+", ir.Binary("*", a, b), c))


def _dot(code: Code, call: Value) -> None:
    parts = code.values(arguments_of(call))
    half = len(parts) // 2
    code.define(call, ir.builtin("dot", joined(parts[:half]), joined(parts[half:])))


def _dot_of_halves(code: Code, call: Value) -> None:
    parts = [ir.convert(each, ir.F32) for each in code.values(arguments_of(call))]
    product = ir.builtin("dot", joined(parts[1:3]), joined(parts[3:]))
    code.define(call, ir.Binary("+", parts[0], product))


def _derivative(code: Code, call: Value) -> None:
    value = ir.convert(code.value(arguments_of(call)[0]), ir.F32)
    result = ir.builtin(_DERIVATIVES[operation_of(call)], value)
    code.define(call, ir.convert(result, code.scalar(call.type)))


def _convert(code: Code, call: Value) -> None:
    operation, operands = operation_of(call), code.values(arguments_of(call))
    value = operands[0]
    if operation == "SplitDouble":
        code.define_parts(call, [*to_words(value)])
    elif operation == "MakeDouble":
        code.define(call, from_words(operands, ir.F64))
    elif operation == "LegacyF32ToF16":
        code.define(call, ir.builtin("pack2x16float", joined([value, ir.constant(ir.F32, 0)])))
    elif operation == "LegacyF16ToF32":
        code.define(call, ir.part(ir.builtin("unpack2x16float", value), 0))
    elif operation == "LegacyDoubleToFloat":
        code.define(call, ir.convert(value, ir.F32))
    elif operation.startswith("LegacyDouble"):
        code.define(call, float_to_integer(code, value, ir.I32 if "SInt" in operation else ir.U32))
    else:
        code.define(call, reinterpret(value, code.scalar(call.type)))


READERS: Final[Readers] = {
    " ".join(_BUILTINS): _builtin,
    " ".join(_DERIVATIVES): _derivative,
    "Saturate": _saturate,
    "IsFinite IsNormal": _classify,
    "FMad IMad UMad": _multiply_add,
    "Dot2 Dot3 Dot4": _dot,
    "Dot2AddHalf": _dot_of_halves,
    "SplitDouble MakeDouble LegacyF32ToF16 LegacyF16ToF32 LegacyDoubleToFloat": _convert,
    "LegacyDoubleToSInt32 LegacyDoubleToUInt32 BitcastI16toF16 BitcastF16toI16": _convert,
    "BitcastI32toF32 BitcastF32toI32 BitcastI64toF64 BitcastF64toI64": _convert,
}

"""Conversions of numbers, of bits and of pointers into physical storage."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import recast
from shaderbuild_spirv.reader.binary import Fault, Instruction
from shaderbuild_spirv.reader.functions.code import Code, Readers
from shaderbuild_spirv.reader.unit import ADDRESS

_KINDS: Final[dict[str, tuple[str, str]]] = {
    "ConvertFToU": ("float", "uint"),
    "ConvertFToS": ("float", "int"),
    "ConvertSToF": ("int", "float"),
    "ConvertUToF": ("uint", "float"),
    "UConvert": ("uint", "uint"),
    "SConvert": ("int", "int"),
    "FConvert": ("float", "float"),
}


def _convert(code: Code, instruction: Instruction) -> None:
    source, target = _KINDS[instruction.name]
    value, type = code.number(instruction.operands[0], source), code.unit.type(instruction.type)
    scalar = type.scalar
    if scalar is None or scalar is ir.BOOL or scalar.is_float != (target == "float"):
        raise Fault(f"its result cannot be {type.name}")
    scalar = ir.scalar_type(target, scalar.size)
    is_integer = source != "float" and target != "float"
    code.define(instruction, recast(value, scalar) if is_integer else ir.convert(value, scalar))


def bitcast(value: ir.Expr, type: ir.Type) -> ir.Expr:
    own = value.type
    for each in (own, type):
        if not each.width or each.scalar is ir.BOOL or own.size != type.size:
            raise Fault(f"{own.name} does not have the bits of {type.name}")
    if own.width == type.width and ir.scalar_of(own).is_integer and ir.scalar_of(type).is_integer:
        return recast(value, ir.scalar_of(type))
    if isinstance(value, ir.Bitcast) and value.operand.type is type:
        return value.operand
    return ir.bitcast(value, type)


def _bits(code: Code, id: int) -> ir.Expr:
    value = code.take(id)
    return code.coerce(value, ADDRESS) if isinstance(value.type, ir.Pointer) else value


def _bitcast(code: Code, instruction: Instruction) -> None:
    type = code.unit.type(instruction.type)
    code.define(instruction, bitcast(_bits(code, instruction.operands[0]), type))


def _to_pointer(code: Code, instruction: Instruction) -> None:
    address = recast(code.number(instruction.operands[0], "uint"), ir.U64)
    code.define(instruction, bitcast(address, ADDRESS))


def _from_pointer(code: Code, instruction: Instruction) -> None:
    address = bitcast(_bits(code, instruction.operands[0]), ir.U64)
    size = code.unit.type(instruction.type).size
    code.define(instruction, address if size == 8 else recast(address, ir.U32))


def _to_acceleration_structure(code: Code, instruction: Instruction) -> None:
    address = bitcast(code.take(instruction.operands[0]), ADDRESS)
    code.settle(instruction.result, code.builtin("accelerationStructureAt", [address]))


READERS: Final[Readers] = {
    " ".join(_KINDS): _convert,
    "Bitcast": _bitcast,
    "ConvertUToPtr": _to_pointer,
    "ConvertPtrToU": _from_pointer,
    "ConvertUToAccelerationStructureKHR": _to_acceleration_structure,
}

"""DXIL's operations on integers and their bits."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.functions.code import Code, Readers
from shaderbuild_dxil.reader.instructions.arithmetic import divide_unsigned
from shaderbuild_dxil.reader.opcodes import arguments_of, operation_of
from shaderbuild_dxil.reader.scalars import (
    as_signed,
    as_unsigned,
    from_words,
    or_zero,
    select,
    to_words,
)

_NOT_FOUND: Final = 0xFFFFFFFF


def _extreme(code: Code, call: Value) -> None:
    operation, operands = operation_of(call), code.values(arguments_of(call))
    if operation.startswith("I"):
        operands = [as_signed(each) for each in operands]
    code.define(call, as_unsigned(ir.builtin(operation[1:].lower(), *operands)))


def _two_results(code: Code, call: Value) -> None:
    operation = operation_of(call)
    a, b = code.values(arguments_of(call))
    first: ir.Expr
    second: ir.Expr
    if operation == "UDiv":
        first, second = divide_unsigned(code, "/", a, b), divide_unsigned(code, "%", a, b)
    elif operation == "UAddc":
        first = code.keep(ir.Binary("+", a, b))
        second = ir.Binary("<", first, a)
    elif operation == "USubb":
        first, second = ir.Binary("-", a, b), ir.Binary("<", a, b)
    else:
        operands = [as_signed(a), as_signed(b)] if operation == "IMul" else [a, b]
        first, second = as_unsigned(ir.builtin("mulHigh", *operands)), ir.Binary("*", a, b)
    code.define_parts(call, [first, second])


def _count_bits(code: Code, call: Value) -> None:
    counts = [ir.builtin("countOneBits", w) for w in to_words(code.value(arguments_of(call)[0]))]
    code.define(call, ir.Binary("+", counts[0], counts[1]) if len(counts) > 1 else counts[0])


def _reverse_bits(code: Code, call: Value) -> None:
    value = code.value(arguments_of(call)[0])
    words = [ir.builtin("reverseBits", word) for word in reversed(to_words(value))]
    if value.type.size == 2:
        words = [ir.binary(">>", words[0], 16)]
    code.define(call, from_words(words, ir.scalar_of(value.type)))


def _first_bit(code: Code, call: Value) -> None:
    """The highest bit is counted from the top. A signed search is for one that is not the sign."""
    operation, value = operation_of(call), code.value(arguments_of(call)[0])
    width = value.type.size * 8
    if operation == "FirstbitSHi":
        sign = as_unsigned(ir.binary(">>", as_signed(value), width - 1))
        value = code.keep(ir.Binary("^", value, sign))
    words = list(enumerate([code.keep(word) for word in to_words(value)]))
    result: ir.Expr = ir.u32(_NOT_FOUND)
    for index, word in reversed(words) if operation == "FirstbitLo" else words:
        if operation == "FirstbitLo":
            found = ir.binary("+", ir.builtin("firstTrailingBit", word), 32 * index)
        else:
            found = ir.binary("-", width - 1 - 32 * index, ir.builtin("firstLeadingBit", word))
        result = select(result, found, ir.binary("!=", word, 0))
    code.define(call, result)


def _bit_field(code: Code, call: Value) -> None:
    """Only the low five bits of the width and of the offset count. A field ends at the top."""
    operation, operands = operation_of(call), code.values(arguments_of(call))
    offset = code.keep(ir.binary("&", operands[1], 31))
    width = ir.builtin("min", ir.binary("&", operands[0], 31), ir.binary("-", 32, offset))
    if operation == "Bfi":
        code.define(call, ir.builtin("insertBits", operands[3], operands[2], offset, width))
    else:
        value = as_signed(operands[2]) if operation == "Ibfe" else operands[2]
        code.define(call, as_unsigned(ir.builtin("extractBits", value, offset, width)))


def _byte(word: ir.Expr, index: int, is_signed: bool) -> ir.Expr:
    top = ir.binary("<<", word, 24 - 8 * index)
    return as_unsigned(ir.binary(">>", as_signed(top) if is_signed else top, 24))


def _sum_of_differences(code: Code, call: Value) -> None:
    """A byte that is zero in the reference is left out. The sum stops at the highest integer."""
    reference, source, start = code.values(arguments_of(call))
    total = start
    for index in range(4):
        a, b = code.keep(_byte(reference, index, False)), code.keep(_byte(source, index, False))
        difference = ir.Binary("-", ir.builtin("max", a, b), ir.builtin("min", a, b))
        total = code.keep(ir.Binary("+", total, or_zero(difference, ir.binary("!=", a, 0))))
    code.define(call, select(total, ir.u32(0xFFFFFFFF), ir.Binary("<", total, start)))


def _dot_of_bytes(code: Code, call: Value) -> None:
    total, a, b = code.values(arguments_of(call))
    is_signed = operation_of(call) == "Dot4AddI8Packed"
    for index in range(4):
        product = ir.Binary("*", _byte(a, index, is_signed), _byte(b, index, is_signed))
        total = ir.Binary("+", total, product)
    code.define(call, total)


def _unpack(code: Code, call: Value) -> None:
    mode, packed = arguments_of(call)
    word, scalar = code.value(packed), code.scalar(call.type.part(0))
    parts = [_byte(word, index, mode.integer() == 1) for index in range(4)]
    code.define_parts(call, [ir.convert(each, scalar) for each in parts])


def _pack(code: Code, call: Value) -> None:
    """The modes are to truncate, to clamp to an unsigned byte, and to clamp to a signed one."""
    arguments = arguments_of(call)
    mode = arguments[0].integer()
    word: ir.Expr = ir.u32(0)
    for index, value in enumerate(code.values(arguments[1:])):
        if mode:
            low = 0 if mode == 1 else -128
            value = ir.builtin("clamp", ir.convert(as_signed(value), ir.I32), low, low + 255)
        byte = ir.binary("&", ir.convert(value, ir.U32), 0xFF)
        word = ir.Binary("|", word, ir.binary("<<", byte, 8 * index)) if index else byte
    code.define(call, word)


READERS: Final[Readers] = {
    "IMax IMin UMax UMin": _extreme,
    "IMul UMul UDiv UAddc USubb": _two_results,
    "Countbits": _count_bits,
    "Bfrev": _reverse_bits,
    "FirstbitLo FirstbitHi FirstbitSHi": _first_bit,
    "Ibfe Ubfe Bfi": _bit_field,
    "Msad": _sum_of_differences,
    "Dot4AddI8Packed Dot4AddU8Packed": _dot_of_bytes,
    "Unpack4x8": _unpack,
    "Pack4x8": _pack,
}

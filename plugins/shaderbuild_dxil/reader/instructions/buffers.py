"""Constant, byte address and structured buffers. Out of bounds, a load gives 0 and a store nothing.

A byte address buffer is checked word by word, and a structured one element by element.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.errors import malformed, unsupported
from shaderbuild_dxil.reader.functions.code import Code, Readers
from shaderbuild_dxil.reader.instructions.atomics import atomic_if, memory_atomic, resource_atomic
from shaderbuild_dxil.reader.opcodes import arguments_of, operation_of
from shaderbuild_dxil.reader.scalars import from_words, or_zero, plus, select, to_words

_NOWHERE: Final = 0xFFFFFF00
"""An address past the end of any buffer, with room for a vector after it."""
_STATUS: Final = 4


@final
class _Access:
    """A place in a buffer. `address` is in bytes."""

    def __init__(self, code: Code, handle: Value, first: Value, second: Value) -> None:
        self._code: Final = code
        self.items: Final = ir.Field(code.variable_of(handle), 0)
        self.length: Final = _length(code, self.items)
        address, stride = code.value(first), code.resource_of(handle).stride
        if stride:
            inside = ir.binary("<", address, _element_count(self.length, stride))
            if isinstance(address, ir.Constant):
                address = ir.u32(min(address.value * stride, _NOWHERE))
            else:
                address = ir.binary("*", address, stride)
            if second.op != "undef":
                address = ir.binary("+", address, code.value(second))
            address = select(ir.u32(_NOWHERE), address, inside)
        self.address: Final = code.keep(address, "address")
        self._first: Final = code.keep(_shifted(self.address, 2), "word")

    def word(self, offset: int, size: int) -> tuple[ir.Expr, ir.Expr]:
        """The index of the word that holds the `size` bytes at an offset, and whether it exists."""
        if size == 2:
            is_odd = ir.binary("&", _shifted(self.address, 1), 1)
            index = ir.binary("+", self._first, _shifted(plus(is_odd, offset // 2), 1))
        else:
            index = plus(self._first, offset // 4)
        index = self._code.keep(index, "word")
        return index, self._code.keep(ir.binary("<", index, self.length), "inside")

    def load(self, offset: int, size: int) -> ir.Expr:
        index, inside = self.word(offset, size)
        word = or_zero(ir.Load(ir.Index(self.items, or_zero(index, inside))), inside)
        return ir.binary(">>", word, self._shift(offset)) if size == 2 else word

    def store(self, offset: int, size: int, word: ir.Expr) -> None:
        index, inside = self.word(offset, size)
        place, out = ir.Index(self.items, index), self._code.out.if_(inside)
        if size != 2:
            out.store(place, word)
            return
        # Another thread may be writing the word's other half.
        shift = out.let("shift", self._shift(offset))
        others = ir.Unary("~", ir.binary("<<", ir.u32(0xFFFF), shift))
        out.evaluate(ir.builtin("atomicAnd", place, others))
        out.evaluate(ir.builtin("atomicOr", place, ir.binary("<<", word, shift)))

    def _shift(self, offset: int) -> ir.Expr:
        return ir.binary("*", ir.binary("&", plus(self.address, offset), 2), 8)


def _shifted(value: ir.Expr, bits: int) -> ir.Expr:
    if isinstance(value, ir.Constant):
        return ir.u32(value.value >> bits)
    return ir.binary(">>", value, bits)


def _length(code: Code, items: ir.Field) -> ir.Expr:
    length = ir.builtin("arrayLength", items)
    if not isinstance(items.base, ir.Variable):
        return code.keep(length, "length")
    if items.base not in code.lengths:
        code.lengths[items.base] = code.prologue.let(f"{items.base.name}_length", length)
    return code.lengths[items.base]


def _element_count(words: ir.Expr, stride: int) -> ir.Expr:
    if stride % 4:
        return ir.binary("/", ir.binary("*", words, 2), max(1, stride // 2))
    return ir.binary("/", words, stride // 4)


def _stored_size(code: Code, scalar: ir.Scalar) -> int:
    """A `min16` type takes 32 bits in memory."""
    return scalar.size if code.properties.has_16bit_types else max(4, scalar.size)


def load(code: Code, call: Value) -> None:
    if code.is_used(call, _STATUS):
        raise unsupported("the status of a load from a tiled buffer")
    arguments, scalar = arguments_of(call), code.scalar(call.type.part(0))
    access = _Access(code, arguments[0], arguments[1], arguments[2])
    size = _stored_size(code, scalar)
    parts: list[ir.Expr | None] = []
    for index in range(4):
        if code.is_used(call, index):
            words = [access.load(index * size + each, size) for each in range(0, size, 4)]
            parts.append(code.keep(from_words(words, scalar)))
        else:
            parts.append(None)
    code.define_parts(call, parts)


def store(code: Code, call: Value) -> None:
    arguments = arguments_of(call)
    access = _Access(code, arguments[0], arguments[1], arguments[2])
    for index, value in enumerate(arguments[3:7]):
        if arguments[7].integer() >> index & 1:
            size = _stored_size(code, code.scalar(value.type))
            for number, word in enumerate(to_words(code.value(value))):
                access.store(index * size + 4 * number, size, word)


def atomic(code: Code, call: Value) -> None:
    handle = arguments_of(call)[0]
    name, coordinates, operands = resource_atomic(code, call)
    access, size = _Access(code, handle, coordinates[0], coordinates[1]), operands[0].type.size
    index, inside = access.word(size - 4, 4)
    place = ir.Index(access.items, index)
    if size == 8:
        place = ir.Index(ir.Field(code.variable_of(handle, "u64"), 0), _shifted(index, 1))
    body = ir.Writer([])
    code.define(
        call, atomic_if(code, call, inside, body, memory_atomic(body, name, place, operands))
    )


def dimensions(code: Code, call: Value) -> None:
    handle = arguments_of(call)[0]
    words = _length(code, ir.Field(code.variable_of(handle), 0))
    stride = code.resource_of(handle).stride
    size = _element_count(words, stride) if stride else ir.binary("*", words, 4)
    code.define_parts(call, [size])


def _update_counter(code: Code, call: Value) -> None:
    """An increment gives the count before it, and a decrement the count after it."""
    handle, step = arguments_of(call)
    place = ir.Field(code.variable_of(handle, "counter"), 0)
    if step.integer() == 1:
        code.define(call, ir.builtin("atomicAdd", place, 1))
    else:
        code.define(call, plus(code.keep(ir.builtin("atomicAdd", place, 0xFFFFFFFF)), -1))


def _register(code: Code, handle: Value, index: ir.Expr) -> ir.Expr:
    """One of a cbuffer's, as four words."""
    registers = ir.Field(code.variable_of(handle), 0)
    array = ir.store_of(registers.type)
    if code.resource_of(handle).letter != "b":
        raise malformed("a constant is loaded from what is no cbuffer")
    if isinstance(index, ir.Constant):
        if index.value >= ir.count_of(array):
            return ir.constant(ir.element_of(array), 0)
        return code.keep(ir.Load(ir.Index(registers, index)), "register")
    inside = code.keep(ir.binary("<", index, ir.count_of(array)), "inside")
    words = ir.Load(ir.Index(registers, or_zero(index, inside)))
    return code.keep(or_zero(words, inside), "register")


def _load_constants(code: Code, call: Value) -> None:
    handle, index = arguments_of(call)[:2]
    if operation_of(call) == "CBufferLoad":
        raise unsupported("cbuffers that are not loaded by register (-no-legacy-cbuf-layout)")
    register, scalar = _register(code, handle, code.value(index)), code.scalar(call.type.part(0))
    size = 16 // len(call.type.parts)
    parts: list[ir.Expr | None] = []
    for offset in range(0, 16, size):
        words = [ir.part(register, each // 4) for each in range(offset, offset + size, 4)]
        if offset % 4:
            words = [_shifted(words[0], 16)]
        parts.append(from_words(words, scalar) if code.is_used(call, offset // size) else None)
    code.define_parts(call, parts)


READERS: Final[Readers] = {
    "RawBufferLoad": load,
    "RawBufferStore": store,
    "BufferUpdateCounter": _update_counter,
    "CBufferLoad CBufferLoadLegacy": _load_constants,
}

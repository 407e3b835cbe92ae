"""A function's body. Its records name an operand by how far back that was defined."""

from __future__ import annotations

from typing import Final, final

from shaderbuild_dxil.reader.bitcode.bitstream import Block
from shaderbuild_dxil.reader.bitcode.constants import CASTS, read_constants
from shaderbuild_dxil.reader.bitcode.values import (
    BOOL,
    VOID,
    BasicBlock,
    Type,
    Value,
    ValueTable,
    signed,
)
from shaderbuild_dxil.reader.errors import malformed, unsupported

_DECLARE_BLOCKS: Final = 1
_DEBUG_LOCATIONS: Final = (33, 35)
_INSTRUCTIONS: Final = {
    2: "binary",
    3: "cast",
    6: "extractelement",
    7: "insertelement",
    8: "shufflevector",
    10: "ret",
    11: "br",
    12: "switch",
    15: "unreachable",
    16: "phi",
    19: "alloca",
    20: "load",
    26: "extractvalue",
    27: "insertvalue",
    28: "compare",
    29: "select",
    34: "call",
    38: "atomicrmw",
    41: "load",
    43: "getelementptr",
    44: "store",
    45: "store",
    46: "cmpxchg",
}
_INTEGER_OPERATIONS: Final = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor".split()
_FLOAT_OPERATIONS: Final = {0: "fadd", 1: "fsub", 2: "fmul", 4: "fdiv", 6: "frem"}
_TERMINATORS: Final = ("ret", "br", "switch", "unreachable")
_CALL_HAS_TYPE: Final = 1 << 15
_ALLOCA_HAS_TYPE: Final = 1 << 6


def read_function(block: Block, table: ValueTable) -> list[BasicBlock]:
    """The body of a function with no parameters. The first block is the entry."""
    read_constants(block, table)
    first = block.records[0]
    if first[0] != _DECLARE_BLOCKS or not 0 < first[1] < len(block.records):
        raise malformed("a function does not say how many blocks it has")
    blocks = [BasicBlock() for _ in range(first[1])]
    finished = 0
    for record in block.records[1:]:
        if record[0] in _DEBUG_LOCATIONS:
            continue
        if record[0] not in _INSTRUCTIONS:
            raise unsupported(f"LLVM's instruction number {record[0]}")
        instruction = _Record(record, table, blocks).instruction(_INSTRUCTIONS[record[0]])
        blocks[finished].instructions.append(instruction)
        finished += int(instruction.op in _TERMINATORS)
    if finished != len(blocks):
        raise malformed("a block has no terminator")
    table.check_complete()
    return blocks


@final
class _Record:
    def __init__(self, fields: list[int], table: ValueTable, blocks: list[BasicBlock]) -> None:
        self._fields, self._table, self._blocks = fields, table, blocks
        self._at = 1

    def instruction(self, op: str) -> Value:
        if op in _TERMINATORS:
            return self._terminator(op)
        if op == "call":
            return self._call()
        if op == "phi":
            return self._phi()
        if op == "alloca":
            type = self._type()
            is_pointee = self._fields[4] & _ALLOCA_HAS_TYPE
            return self._result(op, Type("pointer", 0, [type]) if is_pointee else type, [])
        if op == "getelementptr":
            return self._element_pointer()
        first = self._typed()
        if op == "binary":
            operands, code = [first, self._value()], self._number()
            is_float = first.type.kind == "float"
            op = _FLOAT_OPERATIONS[code] if is_float else _INTEGER_OPERATIONS[code]
            return self._result(op, first.type, operands, self._number() if self._more() else 0)
        if op == "cast":
            type = self._type()
            return self._result(CASTS[self._number()], type, [first])
        if op == "compare":
            op = "fcmp" if first.type.kind == "float" else "icmp"
            return self._result(op, BOOL, [first, self._value()], self._number())
        if op == "select":
            second = self._value()
            return self._result(op, first.type, [self._typed(), first, second])
        if op == "extractvalue":
            index = self._number()
            return self._result(op, first.type.part(index), [first], index)
        if op == "load":
            return self._result(op, first.type.part(0), [first])
        if op == "store":
            return self._result(op, VOID, [first, self._typed()])
        if op == "atomicrmw":
            return self._result(op, first.type.part(0), [first, self._value()], self._number())
        if op == "cmpxchg":
            type = Type("struct", 0, [first.type.part(0), BOOL])
            return self._result(op, type, [first, self._typed(), self._value()])
        raise unsupported(f"the instruction '{op}'")

    def _terminator(self, op: str) -> Value:
        made = self._result(op, VOID, [])
        if op == "br":
            made.targets.append(self._target())
            if self._more():
                made.targets.append(self._target())
                made.operands.append(self._value())
        elif op == "switch":
            self._type()
            made.operands.append(self._value())
            made.targets.append(self._target())
            while self._more():
                made.operands.append(self._table.at(self._number()))
                made.targets.append(self._target())
        return made

    def _call(self) -> Value:
        self._number()
        if self._number() & _CALL_HAS_TYPE:
            self._type()
        operands = [self._typed()]
        if operands[0].op != "function":
            raise malformed("it calls what is no function")
        signature = operands[0].type
        for parameter in signature.parts[1:]:
            if parameter.kind == "other":  # Debug intrinsics take metadata, which is no value.
                self._number()
            else:
                operands.append(self._value())
        return self._result("call", signature.parts[0], operands)

    def _phi(self) -> Value:
        type, operands, sources = self._type(), [], []
        while self._more():
            operands.append(self._table.at(len(self._table.defined) - signed(self._number())))
            sources.append(self._target())
        made = self._result("phi", type, operands)
        made.targets = sources
        return made

    def _element_pointer(self) -> Value:
        is_inbounds, type = self._number(), self._type()
        operands: list[Value] = []
        while self._more():
            operands.append(self._typed())
        for index in operands[2:]:
            type = type.part(index.number)
        return self._result("getelementptr", Type("pointer", 0, [type]), operands, is_inbounds)

    def _result(self, op: str, type: Type, operands: list[Value], number: int = 0) -> Value:
        value = Value() if type.kind == "void" else self._table.add()
        return value.define(op, type, operands, number)

    def _more(self) -> bool:
        return self._at < len(self._fields)

    def _number(self) -> int:
        self._at += 1
        return self._fields[self._at - 1]

    def _type(self) -> Type:
        return self._table.types[self._number()]

    def _target(self) -> BasicBlock:
        return self._blocks[self._number()]

    def _value(self) -> Value:
        return self._table.at((len(self._table.defined) - self._number()) & 0xFFFFFFFF)

    def _typed(self) -> Value:
        """A value that is yet to be defined is followed by its type."""
        value = self._value()
        if not value.op:
            value.type = self._type()
        return value

"""A module's types, globals and metadata."""

from __future__ import annotations

from typing import Any, Final, final

from shaderbuild_dxil.reader.bitcode.bitstream import Block, read_bitstream
from shaderbuild_dxil.reader.bitcode.constants import read_constants
from shaderbuild_dxil.reader.bitcode.function import read_function
from shaderbuild_dxil.reader.bitcode.values import VOID, BasicBlock, Type, Value, ValueTable
from shaderbuild_dxil.reader.errors import malformed

_ATTRIBUTES_BLOCK: Final = 10
_FUNCTION_BLOCK: Final = 12
_SYMBOLS_BLOCK: Final = 14
_METADATA_BLOCK: Final = 15
_TYPES_BLOCK: Final = 17

_VARIABLE: Final = 7
_FUNCTION: Final = 8
_VARIABLE_HAS_TYPE: Final = 2

_TYPE_KINDS: Final = {
    2: "void",
    7: "int",
    8: "pointer",
    11: "array",
    12: "array",
    18: "struct",
    20: "struct",
    21: "function",
}
_FLOAT_BITS: Final = {10: 16, 3: 32, 4: 64}
_NOT_TYPES: Final = (1, 19)
"""The number of types, and a struct's name."""

_STRING: Final = 1
_VALUE: Final = 2
_NODES: Final = (3, 5)
_NAME: Final = 4
_KIND: Final = 6
_NAMED_NODE: Final = 10


@final
class Module:
    """`metadata` has the named nodes. A node is a list of None, integers, strings, nodes, and
    Values for any other constant.
    """

    def __init__(self, bitcode: bytes) -> None:
        self._block: Final = read_bitstream(bitcode)
        self._table: Final = ValueTable(_read_types(self._block))
        self._bodies: Final[list[Value]] = []
        for record in self._block.records:
            if record[0] == _VARIABLE or record[0] == _FUNCTION:
                self._declare(record)
        read_constants(self._block, self._table)
        self._table.check_complete()
        for record in self._block.inner_records(_SYMBOLS_BLOCK):
            self._table.defined[record[1]].name = _text(record[2:])
        self.metadata: Final = self._read_metadata()

    def body(self, function: Value) -> list[BasicBlock]:
        """Only one function can be read, since its values join the table."""
        if function not in self._bodies:
            raise malformed("its entry point has no body")
        block = self._block.inner(_FUNCTION_BLOCK)[self._bodies.index(function)]
        return read_function(block, self._table)

    def has_attribute(self, name: str) -> bool:
        """Whether any function has this attribute, which is one of those that are strings."""
        groups = self._block.inner_records(_ATTRIBUTES_BLOCK)
        return any(name in _text([each & 0x7F for each in group]) for group in groups)

    def _declare(self, record: list[int]) -> None:
        table = self._table
        value, type = table.add(), table.types[record[1]]
        if record[0] == _FUNCTION:
            value.define("function", type.part(0) if type.kind == "pointer" else type, [])
            if not record[3]:
                self._bodies.append(value)
            return
        if record[2] & _VARIABLE_HAS_TYPE:
            type = Type("pointer", record[2] >> 2, [type])
        value.define("variable", type, [table.at(record[3] - 1)] if record[3] else [], type.count)

    def _read_metadata(self) -> dict[str, list[Any]]:
        nodes: list[Any] = [None]
        unfilled: list[tuple[list[Any], list[int]]] = []
        named: dict[str, list[Any]] = {}
        name = ""
        for record in self._block.inner_records(_METADATA_BLOCK):
            code = record[0]
            if code == _NAME:
                name = _text(record[1:])
            elif code == _NAMED_NODE:
                named[name] = []
                unfilled.append((named[name], [each + 1 for each in record[1:]]))
            elif code == _STRING:
                nodes.append(_text(record[1:]))
            elif code == _VALUE:
                value = self._table.defined[record[2]]
                is_integer = value.type.kind == "int" and value.op != "undef"
                nodes.append(value.integer() if is_integer else value)
            elif code != _KIND:
                node: list[Any] = []
                nodes.append(node)
                if code in _NODES:
                    unfilled.append((node, record[1:]))
        for node, numbers in unfilled:
            node.extend([nodes[each] for each in numbers])
        return named


def _read_types(module: Block) -> list[Type]:
    types: list[Type] = []
    for record in module.inner_records(_TYPES_BLOCK):
        code = record[0]
        kind = _TYPE_KINDS.get(code, "other")
        if code in _NOT_TYPES:
            continue
        if code in _FLOAT_BITS:
            types.append(Type("float", _FLOAT_BITS[code], []))
        elif kind == "int":
            if not 0 < record[1] <= 64:
                raise malformed(f"it has an integer of {record[1]} bits")
            types.append(Type(kind, record[1], []))
        elif kind == "pointer":
            # A pointer's `count` is its address space. It may point at a struct that comes later.
            pointee = types[record[1]] if record[1] < len(types) else VOID
            types.append(Type(kind, record[2], [pointee]))
        elif kind == "array":
            types.append(Type(kind, record[1], [types[record[2]]]))
        elif kind == "struct" or kind == "function":
            types.append(Type(kind, 0, [types[each] for each in record[2:]]))
        else:
            types.append(Type(kind, 0, []))
    return types


def _text(characters: list[int]) -> str:
    return bytes(characters).decode("utf-8", "replace")

"""A block of constants."""

from __future__ import annotations

from typing import Final

from shaderbuild_dxil.reader.bitcode.bitstream import Block
from shaderbuild_dxil.reader.bitcode.values import VOID, Value, ValueTable, signed
from shaderbuild_dxil.reader.errors import unsupported

CASTS: Final = (
    "trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast "
    "addrspacecast"
).split()

_CONSTANTS_BLOCK: Final = 11
_SET_TYPE: Final = 1
_NULL: Final = 2
_UNDEF: Final = 3
_INTEGER: Final = 4
_FLOAT: Final = 6
_AGGREGATE: Final = 7
_CAST: Final = 11
_ELEMENT_POINTER: Final = 12
_INBOUNDS_ELEMENT_POINTER: Final = 20
_STRING: Final = 8
_C_STRING: Final = 9
_DATA: Final = 22


def read_constants(block: Block, table: ValueTable) -> None:
    """Add those that a module's or a function's block holds."""
    # Until a record sets the type, it is i32.
    type = next((each for each in table.types if each.kind == "int" and each.count == 32), VOID)
    for record in block.inner_records(_CONSTANTS_BLOCK):
        code = record[0]
        if code == _SET_TYPE:
            type = table.types[record[1]]
            continue
        value = table.add()
        if code == _NULL or code == _UNDEF:
            value.define("zero" if code == _NULL else "undef", type, [])
        elif code == _INTEGER:
            value.define("number", type, [], signed(record[1]) % (1 << type.count))
        elif code == _FLOAT:
            value.define("number", type, [], record[1])
        elif code == _AGGREGATE:
            value.define("aggregate", type, [table.at(each) for each in record[1:]])
        elif code == _DATA or code == _STRING or code == _C_STRING:
            numbers = record[1:] + [0] * (code == _C_STRING)
            parts = [Value().define("number", type.part(0), [], each) for each in numbers]
            value.define("aggregate", type, parts)
        elif code == _CAST:
            value.define(CASTS[record[1]], type, [table.at(record[3])])
        elif code == _ELEMENT_POINTER or code == _INBOUNDS_ELEMENT_POINTER:
            # Each operand follows its type, and the type that is pointed at may come first.
            operands = [table.at(each) for each in record[3 - len(record) % 2 :: 2]]
            value.define("getelementptr", type, operands, int(code == _INBOUNDS_ELEMENT_POINTER))
        else:
            raise unsupported(f"constant expressions of the kind {code}")

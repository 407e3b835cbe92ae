"""LLVM's types and values."""

from __future__ import annotations

from typing import Final, final

from shaderbuild_dxil.reader.errors import malformed

_MAX_DEPTH: Final = 64


@final
class Type:
    """`kind` is "int", "float", "pointer", "array", "struct", "function", "void" or "other".

    `count` is a number's bits, or an array's length. A vector is an array. `parts` are a struct's
    members, the one thing that an array or a pointer holds, or a function's result and parameters.
    `scalars` counts the numbers in a value of the type, and `leaves` are their types, once each.
    """

    def __init__(self, kind: str, count: int, parts: list[Type]) -> None:
        self.kind: Final = kind
        self.count: Final = count
        self.parts: Final = parts
        self.depth: int = 1 + max([0, *[part.depth for part in parts]])
        if self.depth > _MAX_DEPTH:
            raise malformed(f"its types nest more than {_MAX_DEPTH} deep")
        self.scalars: int = 0
        self.leaves: list[Type] = []
        if kind == "int" or kind == "float":
            self.scalars, self.leaves = 1, [self]
        elif kind == "array" or kind == "struct":
            self.scalars = sum([part.scalars for part in parts]) * (count if kind == "array" else 1)
            self.leaves = list(dict.fromkeys([leaf for part in parts for leaf in part.leaves]))

    def part(self, index: int) -> Type:
        return self.parts[index if self.kind == "struct" else 0]


VOID: Final = Type("void", 0, [])
BOOL: Final = Type("int", 1, [])


@final
class Value:
    """A constant, a global or an instruction. `op` is empty until a forward reference is met.

    Constants are "number", with its bits in `number`, "zero", "undef" and "aggregate". Globals are
    "function" and "variable", with its address space in `number` and any initializer as its
    operand. Other words are LLVM's for an instruction, and a constant expression has those too.

    An instruction's `number` is its predicate, its index, its flags or its atomic operation. A
    call's first operand is the function. `targets` go with a phi's operands, and for a switch they
    are the default and then those of the values that follow the selector.
    """

    def __init__(self) -> None:
        self.op = ""
        self.type = VOID
        self.operands: list[Value] = []
        self.number = 0
        self.name = ""
        self.targets: list[BasicBlock] = []

    def define(self, op: str, type: Type, operands: list[Value], number: int = 0) -> Value:
        self.op, self.type, self.operands, self.number = op, type, operands, number
        return self

    def integer(self) -> int:
        """The value of an operand that DXIL requires to be a constant."""
        if self.op != "number" and self.op != "zero":
            raise malformed("an operand that must be a constant is not one")
        return self.number


@final
class BasicBlock:
    """The last instruction is the terminator."""

    def __init__(self) -> None:
        self.instructions: Final[list[Value]] = []

    def successors(self) -> list[BasicBlock]:
        return list(dict.fromkeys(self.instructions[-1].targets))


@final
class ValueTable:
    """Values by their numbers, which count in the order of definition."""

    def __init__(self, types: list[Type]) -> None:
        self.types: Final = types
        self.defined: Final[list[Value]] = []
        self._ahead: Final[dict[int, Value]] = {}

    def at(self, number: int) -> Value:
        if number < len(self.defined):
            return self.defined[number]
        return self._ahead.setdefault(number, Value())

    def add(self) -> Value:
        """The next value, for the caller to define."""
        value = self._ahead.pop(len(self.defined), None) or Value()
        self.defined.append(value)
        return value

    def check_complete(self) -> None:
        if self._ahead:
            raise malformed("a value is used, and never defined")


def signed(encoded: int) -> int:
    """Bitcode keeps a sign in the lowest bit. A negative zero is the lowest 64-bit integer."""
    if encoded == 1:
        return -(1 << 63)
    return -(encoded >> 1) if encoded & 1 else encoded >> 1

"""Look through a compiler's SPIR-V, and patch it, without reading it as IR."""

from __future__ import annotations

import struct
from collections import defaultdict
from collections.abc import Iterator

HEADER = 20
# Opcodes.
SOURCE_CONTINUED, SOURCE, NAME, MEMBER_NAME, STRING = 2, 3, 5, 6, 7
VOID, VECTOR, MATRIX, IMAGE, ARRAY, RUNTIME_ARRAY, STRUCT, POINTER = 19, 23, 24, 25, 28, 29, 30, 32
CONSTANT, FUNCTION, VARIABLE, DECORATE, MEMBER_DECORATE = 43, 54, 59, 71, 72


def instructions(binary: bytes) -> Iterator[tuple[int, bytes]]:
    """The opcode and the bytes of each ahead of the functions, and then those as one."""
    at = HEADER
    while at < len(binary):
        count, opcode = divmod(struct.unpack_from("=I", binary, at)[0], 1 << 16)
        end = len(binary) if opcode == FUNCTION or not count else at + 4 * count
        yield opcode, binary[at:end]
        at = end


def operands_of(instruction: bytes) -> list[int]:
    return memoryview(instruction).cast("I")[1:].tolist()


def literal_text(operands: bytes) -> str:
    return operands.partition(b"\0")[0].decode("utf-8", "replace")


def encode(opcode: int, *operands: int, text: str | None = None) -> bytes:
    """An instruction, whose last operand may be a string."""
    data = struct.pack(f"={len(operands)}I", *operands)
    if text is not None:
        data += text.encode("utf-8", "replace")
        data += bytes(4 - len(data) % 4)
    return struct.pack("=I", (1 + len(data) // 4) << 16 | opcode) + data


class Declarations:
    """`types` has each one's opcode and operands, and `variables` their type, id and storage class.

    `decorations` go by id and decoration, and there a member's counts as its struct's.
    `member_decorations` has the struct, the member and the decoration.
    """

    def __init__(self, binary: bytes) -> None:
        self.names: dict[int, str] = {}
        self.first_members: dict[int, str] = {}
        self.decorations: dict[tuple[int, int], int] = {}
        self.member_decorations: set[tuple[int, ...]] = set()
        self.types: dict[int, list[int]] = defaultdict(lambda: [0])
        self.constants: dict[int, int] = {}
        self.variables: list[list[int]] = []
        for opcode, whole in instructions(binary):
            words = operands_of(whole)
            if opcode == NAME:
                self.names[words[0]] = literal_text(whole[8:])
            elif opcode == MEMBER_NAME and words[1] == 0:
                self.first_members[words[0]] = literal_text(whole[12:])
            elif opcode == DECORATE:
                self.decorations.setdefault((words[0], words[1]), words[-1])
            elif opcode == MEMBER_DECORATE:
                self.decorations.setdefault((words[0], words[2]), words[-1])
                self.member_decorations.add(tuple(words[:3]))
            elif VOID <= opcode <= POINTER:
                self.types[words[0]] = [opcode, *words[1:]]
            elif opcode == CONSTANT:
                self.constants[words[1]] = words[2]
            elif opcode == VARIABLE:
                self.variables.append(words[:3])

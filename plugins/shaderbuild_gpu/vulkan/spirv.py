"""What a SPIR-V module asks of a pipeline.

Vulkan checks nothing: a missing descriptor or feature is undefined behaviour. So the runner reads
these facts first, and turns a mismatch into a message.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from dataclasses import dataclass

from shaderbuild_gpu.failures import Refused

_MAGIC = 0x07230203
_OP_NAME, _OP_ENTRY_POINT, _OP_EXECUTION_MODE, _OP_CAPABILITY = 5, 15, 16, 17
_OP_TYPE_STRUCT, _OP_TYPE_POINTER, _OP_FUNCTION, _OP_VARIABLE = 30, 32, 54, 59
_OP_DECORATE, _OP_MEMBER_DECORATE = 71, 72
_BUFFER_BLOCK, _NON_WRITABLE, _BINDING, _DESCRIPTOR_SET = 3, 24, 33, 34
_UNIFORM, _PUSH_CONSTANT = 2, 9
_LOCAL_SIZE = 17


@dataclass(frozen=True)
class Descriptor:
    """A resource variable. `kind` is "uniform_buffer", "storage_buffer" or "other"."""

    id: int
    name: str
    set: int
    binding: int
    kind: str
    writable: bool


class Module:
    def __init__(self, binary: bytes) -> None:
        self._words = words = array("I", binary[: len(binary) // 4 * 4])
        if len(words) < 5 or words[0] != _MAGIC:
            raise Refused("the program is not SPIR-V")
        self.version = (words[1] >> 16, words[1] >> 8 & 0xFF)
        self.capabilities: list[int] = []
        self.entry_points: list[str] = []
        self.workgroup_size = (1, 1, 1)
        self.descriptors: list[Descriptor] = []
        self.has_push_constants = False
        self._decorations: defaultdict[int, dict[int, int]] = defaultdict(dict)
        """By id and decoration, the index of the decoration's operand."""
        self._read_declarations()

    def renumbered(self) -> bytes:
        """The module with `descriptors[n]` at binding n of set 0, and nothing else changed.

        HLSL may have `t0` beside `u0`, and spaces past the device's count of sets.
        """
        words = array("I", self._words)
        for index, descriptor in enumerate(self.descriptors):
            words[self._decorations[descriptor.id][_DESCRIPTOR_SET]] = 0
            words[self._decorations[descriptor.id][_BINDING]] = index
        return words.tobytes()

    def _read_declarations(self) -> None:
        words, at = self._words, 5
        names: dict[int, str] = {}
        pointees: dict[int, int] = {}
        structs: set[int] = set()
        read_only: set[int] = set()
        while at < len(words):
            count, opcode = words[at] >> 16, words[at] & 0xFFFF
            if count == 0 or at + count > len(words):
                raise Refused(f"the SPIR-V is malformed at word {at}")
            operands = words[at + 1 : at + count]
            if opcode == _OP_FUNCTION:
                break
            if opcode == _OP_CAPABILITY:
                self.capabilities.append(operands[0])
            elif opcode == _OP_ENTRY_POINT:
                self.entry_points.append(_string(operands[2:]))
            elif opcode == _OP_EXECUTION_MODE and operands[1] == _LOCAL_SIZE:
                self.workgroup_size = (operands[2], operands[3], operands[4])
            elif opcode == _OP_NAME:
                names[operands[0]] = _string(operands[1:])
            elif opcode == _OP_DECORATE:
                self._decorations[operands[0]][operands[1]] = at + 3
            elif opcode == _OP_MEMBER_DECORATE and operands[2] == _NON_WRITABLE:
                read_only.add(operands[0])
            elif opcode == _OP_TYPE_STRUCT:
                structs.add(operands[0])
            elif opcode == _OP_TYPE_POINTER:
                pointees[operands[0]] = operands[2]
            elif opcode == _OP_VARIABLE:
                pointee, variable, storage = pointees[operands[0]], operands[1], operands[2]
                self.has_push_constants |= storage == _PUSH_CONSTANT
                decorations = self._decorations[variable]
                if _BINDING in decorations and _DESCRIPTOR_SET in decorations:
                    uniform = (
                        storage == _UNIFORM and _BUFFER_BLOCK not in self._decorations[pointee]
                    )
                    kind = "uniform_buffer" if uniform else "storage_buffer"
                    descriptor = Descriptor(
                        variable,
                        names.get(variable, f"%{variable}"),
                        words[decorations[_DESCRIPTOR_SET]],
                        words[decorations[_BINDING]],
                        kind if pointee in structs else "other",
                        not (uniform or pointee in read_only or _NON_WRITABLE in decorations),
                    )
                    self.descriptors.append(descriptor)
            at += count


def _string(words: array[int]) -> str:
    return words.tobytes().partition(b"\0")[0].decode(errors="replace")

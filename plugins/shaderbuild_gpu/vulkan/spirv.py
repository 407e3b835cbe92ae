"""What a SPIR-V module asks of a pipeline, and edits to its interface. Its code is never touched.

Vulkan checks nothing: a missing descriptor or feature is undefined behaviour. So the runner reads
these facts first, and turns a mismatch into a message.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterator, Set
from copy import copy
from dataclasses import dataclass

from shaderbuild_gpu.failures import Refused

_MAGIC = 0x07230203
_OP_NAME, _OP_EXTENSION, _OP_ENTRY_POINT, _OP_EXECUTION_MODE, _OP_CAPABILITY = 5, 10, 15, 16, 17
_OP_TYPE_INT, _OP_TYPE_FLOAT, _OP_TYPE_IMAGE, _OP_TYPE_SAMPLER = 21, 22, 25, 26
_OP_TYPE_STRUCT, _OP_TYPE_POINTER, _OP_VARIABLE = 30, 32, 59
_OP_DECORATE, _OP_MEMBER_DECORATE = 71, 72
_BUFFER_BLOCK, _NON_WRITABLE, _LOCATION, _INDEX, _BINDING, _DESCRIPTOR_SET = 3, 24, 30, 32, 33, 34
_INPUT, _UNIFORM, _OUTPUT, _WORKGROUP, _PUSH_CONSTANT = 1, 2, 3, 4, 9
_OP_TYPE_SAMPLED_IMAGE, _OP_EXECUTION_MODE_ID = 27, 331
_OP_TYPE_BOOL, _OP_TYPE_VECTOR, _OP_TYPE_MATRIX, _OP_TYPE_ARRAY = 20, 23, 24, 28
_OP_CONSTANT, _OP_SPEC_CONSTANT, _OP_TYPE_RUNTIME_ARRAY = 43, 50, 29
_OP_ACCESS_CHAINS = (65, 66)
_INPUT_ATTACHMENT_INDEX = 43
_OP_UNDEF, _OP_LOAD = 1, 61
_POINTER_OPERANDS = {
    57: slice(3, None),  # OpFunctionCall
    62: slice(0, 2),  # OpStore
    63: slice(0, 2),  # OpCopyMemory
    12: slice(4, None),  # OpExtInst
    169: slice(3, 5),  # OpSelect
    245: slice(2, None),  # OpPhi
    # OpImageTexelPointer, OpLoad, the access chains, OpArrayLength and OpCopyObject
    **dict.fromkeys((60, 61, 65, 66, 67, 68, 83), slice(2, 3)),
}
"""By opcode, the operands that can name an input or a resource."""
_LOCAL_SIZE, _LOCAL_SIZE_ID = 17, 38
_EXTENDED_FORMATS = 49
_WITHOUT_FORMAT = (55, 56)
"""The capabilities to read and to write a storage image of unknown format."""
_DIMENSIONS = {0: "1d", 1: "2d", 2: "3d", 3: "cube", 5: "buffer", 6: "subpass"}
_HEADER = 5


@dataclass(frozen=True)
class ImageType:
    """`shape` is a view dimension, "buffer" or "subpass". `at` is where it is declared."""

    shape: str
    scalar: str
    multisampled: bool
    at: int


@dataclass(frozen=True)
class Descriptor:
    """A resource variable.

    `kind` is "uniform_buffer", "storage_buffer", "texture", "storage_texture", "subpass_texture",
    "sampler" or "other". An array needs at least `count` elements: its length, or where that is
    open, enough for its constant indices. `attachment` is a subpass input's index.
    """

    id: int
    name: str
    set: int
    binding: int
    kind: str
    writable: bool
    image: ImageType | None
    combined: bool = False
    count: int = 1
    attachment: int = 0


@dataclass(frozen=True)
class Varying:
    """A stage input or output that has a location."""

    id: int
    name: str


class Module:
    def __init__(self, binary: bytes) -> None:
        self._words = words = array("I", binary[: len(binary) // 4 * 4])
        if len(words) < _HEADER or words[0] != _MAGIC:
            raise Refused("the program is not SPIR-V")
        self.version = (words[1] >> 16, words[1] >> 8 & 0xFF)
        self.capabilities: list[int] = []
        self.extensions: list[str] = []
        self.entry_points: list[str] = []
        self.workgroup_size = (1, 1, 1)
        self.workgroup_bytes = 0
        """Without padding, and so the least that a device can need."""
        self._constants: dict[int, int] = {}
        self._specialized: set[int] = set()
        self._reach: defaultdict[int, int] = defaultdict(int)
        """By variable, how many elements its constant indices reach."""
        self._sizes: defaultdict[int, int] = defaultdict(int)
        self.descriptors: list[Descriptor] = []
        self.inputs: list[Varying] = []
        self.outputs: list[Varying] = []
        self.has_push_constants = False
        self._decorations: defaultdict[int, dict[int, int]] = defaultdict(dict)
        """By id and decoration, the index of the decoration's operand."""
        self._names: dict[int, str] = {}
        self._types: dict[int, int] = {}
        """Where each type is declared."""
        self.used: set[int] = set()
        """Has each input and resource that the code names. Only those need a value."""
        self._read_only: set[int] = set()
        self._insertions: defaultdict[int, list[int]] = defaultdict(list)
        self._removals: list[tuple[int, int]] = []
        """Where an instruction is, and the operand that it loses."""
        try:
            self._read_declarations()
        except (IndexError, KeyError, ValueError):
            raise Refused("the SPIR-V is malformed") from None

    def copy(self) -> Module:
        """One to edit, of a module that was never edited."""
        made = copy(self)
        made._words, made.capabilities = array("I", self._words), self.capabilities.copy()
        made._insertions = defaultdict(list)
        return made

    def binary(self) -> bytes:
        words = array("I", self._words)
        for instruction, _ in self._removals:
            words[instruction] -= 1 << 16
        removed = {operand for _, operand in self._removals}
        for at in sorted(removed.union(self._insertions), reverse=True):
            words[at : at + (at in removed)] = array("I", self._insertions.get(at, ()))
        return words.tobytes()

    def instructions(self) -> Iterator[tuple[int, int, array[int]]]:
        """Each one's place, opcode and operands."""
        words, at = self._words, _HEADER
        while at < len(words):
            count = words[at] >> 16
            if count == 0 or at + count > len(words):
                raise Refused(f"the SPIR-V is malformed at word {at}")
            yield at, words[at] & 0xFFFF, words[at + 1 : at + count]
            at += count

    def rebind(self, descriptor: Descriptor, binding: int) -> None:
        """Move it to set 0. HLSL may have `t0` beside `u0`, and more spaces than there are sets."""
        self._words[self._decorations[descriptor.id][_DESCRIPTOR_SET]] = 0
        self._words[self._decorations[descriptor.id][_BINDING]] = binding

    def location(self, varying: Varying) -> int:
        return self._words[self._decorations[varying.id][_LOCATION]]

    def relocate(self, varying: Varying, location: int, blend_source: int | None = None) -> None:
        decorations = self._decorations[varying.id]
        self._words[decorations[_LOCATION]] = location
        if blend_source is not None and _INDEX not in decorations:
            instruction = [4 << 16 | _OP_DECORATE, varying.id, _INDEX, blend_source]
            self._insertions[decorations[_LOCATION] + 1] += instruction

    def drop_inputs(self, dropped: Set[Varying]) -> None:
        """Take them out of the interface, so that no earlier stage must write them.

        DXC loads each input whether the shader uses it or not. Such a load becomes undefined.
        """
        ids, self._removals = {each.id for each in dropped}, []
        self.inputs = [each for each in self.inputs if each.id not in ids]
        for at, opcode, operands in self.instructions() if ids else ():
            if opcode == _OP_ENTRY_POINT:
                first = 3 + operands[2:].tobytes().index(0) // 4
                gone = [n for n in range(first, len(operands)) if operands[n] in ids]
                self._removals += [(at, at + 1 + n) for n in gone]
            elif opcode == _OP_LOAD and operands[2] in ids:
                self._words[at] += _OP_UNDEF - _OP_LOAD
                self._removals += [(at, at + 1 + n) for n in range(2, len(operands))]

    def set_format(self, image: ImageType, format: int) -> None:
        """With the format 0, a storage image takes that of the view that is bound."""
        words = self._words
        if words[image.at + 8] == format:
            return
        words[image.at + 8] = format
        # No two image types may be alike. Vulkan ignores the depth operand, so that can differ.
        others = [words[at + 2 : at + 9] for at in self._types.values() if at != image.at]
        for depth in (2, 0, 1):
            words[image.at + 4] = depth
            if words[image.at + 2 : image.at + 9] not in others:
                break
        for capability in (_EXTENDED_FORMATS,) if format else _WITHOUT_FORMAT:
            if capability not in self.capabilities:
                self.capabilities.append(capability)
                self._insertions[_HEADER] += [2 << 16 | _OP_CAPABILITY, capability]

    def _read_declarations(self) -> None:
        words = self._words
        variables: list[tuple[int, int, int]] = []
        size_ids: list[int] = []
        for at, opcode, operands in self.instructions():
            if opcode in _POINTER_OPERANDS:
                self.used.update(operands[_POINTER_OPERANDS[opcode]])
                if opcode in _OP_ACCESS_CHAINS and len(operands) > 3:
                    base = operands[2]
                    self._reach[base] = max(self._reach[base], self._fixed(operands[3]) + 1)
            elif opcode == _OP_CAPABILITY:
                self.capabilities.append(operands[0])
            elif opcode == _OP_EXTENSION:
                self.extensions.append(_string(operands))
            elif opcode == _OP_ENTRY_POINT:
                self.entry_points.append(_string(operands[2:]))
            elif opcode == _OP_EXECUTION_MODE and operands[1] == _LOCAL_SIZE:
                self.workgroup_size = (operands[2], operands[3], operands[4])
            elif opcode == _OP_EXECUTION_MODE_ID and operands[1] == _LOCAL_SIZE_ID:
                size_ids = list(operands[2:])
            elif opcode in (_OP_CONSTANT, _OP_SPEC_CONSTANT):
                self._constants[operands[1]] = operands[2]
                if opcode == _OP_SPEC_CONSTANT:
                    self._specialized.add(operands[1])
            elif opcode == _OP_NAME:
                self._names[operands[0]] = _string(operands[1:])
            elif opcode == _OP_DECORATE:
                self._decorations[operands[0]][operands[1]] = at + 3
            elif opcode == _OP_MEMBER_DECORATE and operands[2] == _NON_WRITABLE:
                self._read_only.add(operands[0])
            elif _OP_TYPE_BOOL <= opcode <= _OP_TYPE_POINTER:
                self._types[operands[0]] = at
                self._sizes[operands[0]] = self._size(opcode, operands[1:])
            elif opcode == _OP_VARIABLE:
                variables.append((operands[1], words[self._types[operands[0]] + 3], operands[2]))
        if size_ids:
            x, y, z = (self._constants.get(each, 1) for each in size_ids)
            self.workgroup_size = x, y, z
        for id, type, storage in variables:
            if id in self.used or storage in (_INPUT, _OUTPUT):
                self._read_variable(id, type, storage)

    def _fixed(self, id: int) -> int:
        """A constant's value, or 0 for what the pipeline or the run decides."""
        return 0 if id in self._specialized else self._constants.get(id, 0)

    def _size(self, opcode: int, operands: array[int]) -> int:
        if opcode in (_OP_TYPE_INT, _OP_TYPE_FLOAT):
            return operands[0] // 8
        if opcode in (_OP_TYPE_VECTOR, _OP_TYPE_MATRIX):
            return self._sizes[operands[0]] * operands[1]
        if opcode == _OP_TYPE_ARRAY:
            return self._sizes[operands[0]] * self._constants.get(operands[1], 1)
        if opcode == _OP_TYPE_STRUCT:
            return sum(self._sizes[member] for member in operands)
        return 4 if opcode == _OP_TYPE_BOOL else 0

    def _read_variable(self, id: int, type: int, storage: int) -> None:
        words, decorations = self._words, self._decorations[id]
        name = self._names.get(id, f"%{id}")
        self.has_push_constants |= storage == _PUSH_CONSTANT
        self.workgroup_bytes += self._sizes[type] if storage == _WORKGROUP else 0
        if _LOCATION in decorations and storage in (_INPUT, _OUTPUT):
            (self.inputs if storage == _INPUT else self.outputs).append(Varying(id, name))
        if _BINDING not in decorations or _DESCRIPTOR_SET not in decorations:
            return
        at, count = self._types.get(type, 0), 1
        while (opcode := words[at] & 0xFFFF) in (_OP_TYPE_ARRAY, _OP_TYPE_RUNTIME_ARRAY):
            length = self._fixed(words[at + 3]) if opcode == _OP_TYPE_ARRAY else 0
            count *= length or max(1, self._reach.pop(id, 1))
            type = words[at + 2]
            at = self._types.get(type, 0)
        if combined := words[at] & 0xFFFF == _OP_TYPE_SAMPLED_IMAGE:
            at = self._types[words[at + 2]]
        opcode, kind, image = words[at] & 0xFFFF, "other", None
        if opcode == _OP_TYPE_STRUCT:
            uniform = storage == _UNIFORM and _BUFFER_BLOCK not in self._decorations[type]
            kind = "uniform_buffer" if uniform else "storage_buffer"
        elif opcode == _OP_TYPE_SAMPLER:
            kind = "sampler"
        elif opcode == _OP_TYPE_IMAGE and words[at + 3] in _DIMENSIONS:
            texel, dimension, _, arrayed, multisampled, sampled = words[at + 2 : at + 8]
            kind = "storage_texture" if sampled == 2 else "texture"
            shape = _DIMENSIONS[dimension] + "-array" * arrayed
            kind = "subpass_texture" if shape == "subpass" else kind
            image = ImageType(shape, self._scalar(texel), bool(multisampled), at)
        read_only = type in self._read_only or _NON_WRITABLE in decorations
        place = words[decorations[_DESCRIPTOR_SET]], words[decorations[_BINDING]]
        writable = kind.startswith("storage") and not read_only
        index = decorations.get(_INPUT_ATTACHMENT_INDEX)
        attachment = 0 if index is None else words[index]
        self.descriptors.append(
            Descriptor(id, name, *place, kind, writable, image, combined, count, attachment)
        )

    def _scalar(self, type: int) -> str:
        at = self._types[type]
        if self._words[at] & 0xFFFF == _OP_TYPE_FLOAT:
            return "f32"
        return "i32" if self._words[at + 3] else "u32"


def _string(words: array[int]) -> str:
    return words.tobytes().partition(b"\0")[0].decode(errors="replace")

"""Give a layout to the matrices that DXC's SPIR-V leaves without one.

DXC decorates a member that is a matrix, or an array of them, but not one that has matrices two
arrays deep. A reader of the SPIR-V would take those transposed, and with another stride.
"""

from __future__ import annotations

import struct

from shaderbuild_compilers.sources.labels import HEADER, declarations

_VECTOR, _MATRIX, _ARRAY, _STRUCT, _DECORATE, _MEMBER_DECORATE = 23, 24, 28, 30, 71, 72
_ROW_MAJOR, _ARRAY_STRIDE, _MATRIX_STRIDE, _OFFSET = 4, 6, 7, 35


def with_matrix_layouts(binary: bytes) -> bytes:
    """They get HLSL's default order, `column_major`, which is SPIR-V's `RowMajor`."""
    instructions = [
        (opcode, whole, struct.unpack(f"={len(whole) // 4 - 1}I", whole[4:]))
        for opcode, whole in declarations(binary)
    ]
    types: dict[int, tuple[int, tuple[int, ...]]] = {}
    strides: dict[int, int] = {}
    decorated: set[tuple[int, ...]] = set()
    for opcode, _, words in instructions:
        if opcode in (_VECTOR, _MATRIX, _ARRAY, _STRUCT):
            types[words[0]] = opcode, words[1:]
        elif opcode == _DECORATE and words[1] == _ARRAY_STRIDE:
            strides[words[0]] = words[2]
        elif opcode == _MEMBER_DECORATE and words[2] == _MATRIX_STRIDE:
            decorated.add(words[:2])

    def matrix_stride(type: int) -> int:
        """0 unless it is an array of matrices."""
        opcode, operands = types.get(type, (0, ()))
        if opcode != _ARRAY:
            return 0
        inner, parts = types.get(operands[0], (0, ()))
        if inner != _MATRIX:
            return matrix_stride(operands[0])
        return strides.get(type, 0) // types[parts[0]][1][1]

    parts = [binary[:HEADER]]
    for opcode, whole, words in instructions:
        parts.append(whole)
        if opcode == _MEMBER_DECORATE and words[2] == _OFFSET and words[:2] not in decorated:
            if stride := matrix_stride(types[words[0]][1][words[1]]):
                parts.append(_decoration(*words[:2], _MATRIX_STRIDE, stride))
                parts.append(_decoration(*words[:2], _ROW_MAJOR))
    return b"".join(parts)


def _decoration(*operands: int) -> bytes:
    words = [(1 + len(operands)) << 16 | _MEMBER_DECORATE, *operands]
    return struct.pack(f"={len(words)}I", *words)

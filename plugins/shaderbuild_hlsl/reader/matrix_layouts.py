"""Give a layout to the matrices that DXC's SPIR-V leaves without one.

DXC decorates a member that is a matrix, or an array of them, but not one that has matrices two
arrays deep. A reader of the SPIR-V would take those transposed, and with another stride.
"""

from __future__ import annotations

from shaderbuild_compilers.sources import spirv

_ROW_MAJOR, _ARRAY_STRIDE, _MATRIX_STRIDE, _OFFSET = 4, 6, 7, 35


def with_matrix_layouts(binary: bytes) -> bytes:
    """They get HLSL's default order, `column_major`, which is SPIR-V's `RowMajor`."""
    module = spirv.Declarations(binary)
    parts = [binary[: spirv.HEADER]]
    for opcode, whole in spirv.instructions(binary):
        parts.append(whole)
        if opcode != spirv.MEMBER_DECORATE:
            continue
        id, member, decoration = spirv.operands_of(whole)[:3]
        if decoration == _OFFSET and (id, member, _MATRIX_STRIDE) not in module.member_decorations:
            if stride := _matrix_stride(module, module.types[id][1 + member]):
                parts.append(spirv.encode(opcode, id, member, _MATRIX_STRIDE, stride))
                parts.append(spirv.encode(opcode, id, member, _ROW_MAJOR))
    return b"".join(parts)


def _matrix_stride(module: spirv.Declarations, type: int) -> int:
    """0 unless it is an array of matrices."""
    opcode, *operands = module.types[type]
    if opcode != spirv.ARRAY:
        return 0
    inner, *parts = module.types[operands[0]]
    if inner != spirv.MATRIX:
        return _matrix_stride(module, operands[0])
    return module.decorations.get((type, _ARRAY_STRIDE), 0) // module.types[parts[0]][2]

"""Find the function that reads an instruction."""

from __future__ import annotations

from typing import Final

from shaderbuild_spirv.reader.binary import Fault, Instruction
from shaderbuild_spirv.reader.functions.code import Code, Readers
from shaderbuild_spirv.reader.instructions import (
    arithmetic,
    atomics,
    composites,
    conversions,
    extended_sets,
    images,
    invocations,
    memory,
    subgroups,
)

_FAMILIES: Final[list[Readers]] = [
    arithmetic.READERS,
    atomics.READERS,
    composites.READERS,
    conversions.READERS,
    extended_sets.READERS,
    images.READERS,
    invocations.READERS,
    memory.READERS,
    subgroups.READERS,
]
_READERS: Final = {
    name: reader
    for family in _FAMILIES
    for names, reader in family.items()
    for name in names.split()
}
_MOVES: Final = frozenset(
    "Load AccessChain InBoundsAccessChain CopyObject CompositeExtract VectorShuffle".split()
)
_ROUNDS: Final = frozenset(
    """FAdd FSub FMul FDiv FMod FRem IAdd ISub IMul ShiftLeftLogical Dot VectorTimesScalar ExtInst
    MatrixTimesScalar VectorTimesMatrix MatrixTimesVector MatrixTimesMatrix ConvertSToF ConvertUToF
    ConvertFToS ConvertFToU Bitcast""".split()
)


def read_instruction(code: Code, instruction: Instruction) -> None:
    code.begin(instruction)
    reader = _READERS.get(instruction.name)
    if reader is None:
        raise Fault("this instruction is not supported")
    if code.unit.relaxed and instruction.result not in code.unit.relaxed:
        _keep_full_precision(code, instruction)
    reader(code, instruction)


def _keep_full_precision(code: Code, instruction: Instruction) -> None:
    """In SPIR-V an operation has a precision of its own. In the IR it has that of its operands."""
    unit, name = code.unit, instruction.name
    if name in _MOVES:
        if instruction.operands[0] in unit.relaxed:
            unit.relaxed.add(instruction.result)
    elif name in _ROUNDS:
        start = 2 if name == "ExtInst" else 0
        places = range(start, len(instruction.operands))
        varying = [at for at in places if instruction.operands[at] not in unit.values]
        if varying and all(instruction.operands[at] in unit.relaxed for at in varying):
            value = code.take(instruction.operands[varying[0]])
            if value.type.scalar is not None:
                value = code.out.let("full", value)
            # No module uses a negative id.
            instruction.operands[varying[0]] = -instruction.result
            code.fix(-instruction.result, value)

"""Subgroup operations: SPIR-V 1.3's, and those of the KHR and AMD extensions before it."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import SUBGROUP_SCOPE
from shaderbuild_spirv.reader import grammar
from shaderbuild_spirv.reader.binary import Fault, Instruction, Names
from shaderbuild_spirv.reader.functions.code import Code, Readers

_OPERATIONS: Final = Names("group operation", grammar.GROUP_OPERATIONS)
_SCANS: Final = {
    "Reduce": "",
    "InclusiveScan": "Inclusive",
    "ExclusiveScan": "Exclusive",
    "ClusteredReduce": "Clustered",
}
_KINDS: Final = {
    "I": "integer",
    "F": "float",
    "S": "int",
    "U": "uint",
    "Bitwise": "integer",
    "Logical": "bool",
}
_REDUCTIONS: Final[dict[str, tuple[str, str]]] = {
    pattern.replace("#", prefix + operation): (operation, _KINDS[prefix])
    for pattern in ("GroupNonUniform#", "Group#NonUniformAMD", "Group#")
    for prefixes, operations in (
        ("I F", "Add Mul"),
        ("S U F", "Min Max"),
        ("Bitwise Logical", "And Or Xor"),
    )
    for prefix in prefixes.split()
    for operation in operations.split()
}
_MOVES: Final = {
    "GroupNonUniformBroadcast": "subgroupShuffle",
    "GroupNonUniformBroadcastFirst": "subgroupBroadcastFirst",
    "GroupNonUniformShuffle": "subgroupShuffle",
    "GroupNonUniformShuffleXor": "subgroupShuffleXor",
    "GroupNonUniformShuffleUp": "subgroupShuffleUp",
    "GroupNonUniformShuffleDown": "subgroupShuffleDown",
    "GroupNonUniformRotateKHR": "subgroupRotate",
    "GroupNonUniformQuadBroadcast": "quadBroadcast",
    "GroupNonUniformQuadSwap": "quadSwap",
    "SubgroupFirstInvocationKHR": "subgroupBroadcastFirst",
    "SubgroupReadInvocationKHR": "subgroupShuffle",
}
_VOTES: Final = {
    **{
        "GroupNonUniform" + name: "subgroup" + name
        for name in """Elect All Any AllEqual Ballot InverseBallot BallotBitExtract BallotFindLSB
        BallotFindMSB""".split()
    },
    **{f"Subgroup{name}KHR": "subgroup" + name for name in ("All", "Any", "AllEqual", "Ballot")},
    "GroupNonUniformQuadAllKHR": "subgroupQuadAll",
    "GroupNonUniformQuadAnyKHR": "subgroupQuadAny",
    "GroupAll": "subgroupAll",
    "GroupAny": "subgroupAny",
}


def _unscoped(code: Code, instruction: Instruction) -> list[int]:
    name = instruction.name
    if name.startswith("Subgroup") or name.endswith(("QuadAllKHR", "QuadAnyKHR")):
        return instruction.operands
    if code.unit.number(instruction.operands[0]) != SUBGROUP_SCOPE:
        raise Fault("its scope must be Subgroup")
    return instruction.operands[1:]


def _define(code: Code, instruction: Instruction, name: str, arguments: list[ir.Expr]) -> None:
    """The IR's operations take numbers, so booleans travel as 0 and 1."""
    if arguments[0].type.scalar is not ir.BOOL:
        code.define_effect(instruction, code.builtin(name, arguments))
        return
    effect = code.builtin(name, [ir.convert(arguments[0], ir.U32), *arguments[1:]])
    code.define(instruction, ir.convert(code.perform(effect, "bits"), ir.BOOL))


def _reduce(code: Code, instruction: Instruction) -> None:
    operands, (operation, kind) = _unscoped(code, instruction), _REDUCTIONS[instruction.name]
    scan = _scan(operands[0])
    arguments = [code.number(operands[1], kind)]
    if scan == "Clustered":
        arguments.append(code.word(operands[2], ir.U32))
    _define(code, instruction, f"subgroup{scan}{operation}", arguments)


def _scan(number: int) -> str:
    name = _OPERATIONS.of(number)
    if name not in _SCANS:
        raise Fault(f"the group operation {name} is not supported")
    return _SCANS[name]


def _move(code: Code, instruction: Instruction) -> None:
    operands, name = _unscoped(code, instruction), _MOVES[instruction.name]
    arguments = [code.take(operands[0])]
    if name == "quadSwap":
        name += ["X", "Y", "Diagonal"][code.unit.number(operands[1])]
    else:
        arguments += [code.word(id, ir.U32) for id in operands[1:]]
    if name == "subgroupRotate" and len(arguments) == 3:
        name = "subgroupClusteredRotate"
    elif "Shuffle" not in instruction.name and name == "subgroupShuffle":
        # A broadcast's id must be a constant in the IR. Any other is a shuffle's.
        name = "subgroupBroadcast" if isinstance(arguments[1], ir.Constant) else name
    _define(code, instruction, name, arguments)


def _vote(code: Code, instruction: Instruction) -> None:
    operands, name = _unscoped(code, instruction), _VOTES[instruction.name]
    arguments = [code.take(id) for id in operands[:1]]
    arguments += [code.word(id, ir.U32) for id in operands[1:]]
    code.define_effect(instruction, code.builtin(name, arguments))


def _bit_count(code: Code, instruction: Instruction) -> None:
    operands = _unscoped(code, instruction)
    scan = _scan(operands[0])
    if scan == "Clustered":
        raise Fault("it cannot be clustered")
    ballot = code.number(operands[1], "uint")
    code.define_effect(instruction, code.builtin(f"subgroupBallot{scan}BitCount", [ballot]))


READERS: Final[Readers] = {
    " ".join(_REDUCTIONS): _reduce,
    " ".join(_MOVES): _move,
    " ".join(_VOTES): _vote,
    "GroupNonUniformBallotBitCount": _bit_count,
}

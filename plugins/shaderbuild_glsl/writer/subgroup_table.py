"""GLSL's subgroup functions and variables, each with the KHR extension that has it."""

from __future__ import annotations

import re
from typing import Final

REDUCTION: Final = re.compile("(|Inclusive|Exclusive|Clustered)(Add|Mul|Min|Max|And|Or|Xor)")

_VERBS: Final = {
    "basic": (
        "Elect Barrier MemoryBarrier MemoryBarrierBuffer MemoryBarrierImage MemoryBarrierShared"
    ),
    "vote": "All Any AllEqual",
    "ballot": (
        "Ballot InverseBallot BallotBitExtract BallotBitCount BallotInclusiveBitCount "
        "BallotExclusiveBitCount BallotFindLSB BallotFindMSB Broadcast BroadcastFirst"
    ),
    "shuffle": "Shuffle ShuffleXor",
    "shuffle_relative": "ShuffleUp ShuffleDown",
    "quad": "QuadBroadcast QuadSwapHorizontal QuadSwapVertical QuadSwapDiagonal",
}


def _kinds() -> dict[str, str]:
    kinds = {"subgroup" + verb: kind for kind, verbs in _VERBS.items() for verb in verbs.split()}
    for op in "Add Mul Min Max And Or Xor".split():
        for scope in ["", "Inclusive", "Exclusive"]:
            kinds[f"subgroup{scope}{op}"] = "arithmetic"
        kinds[f"subgroupClustered{op}"] = "clustered"
    for name in ["SubgroupSize", "SubgroupInvocationID", "SubgroupID", "NumSubgroups"]:
        kinds["gl_" + name] = "basic"
    for relation in ["Eq", "Ge", "Gt", "Le", "Lt"]:
        kinds[f"gl_Subgroup{relation}Mask"] = "ballot"
    return kinds


KINDS: Final = _kinds()

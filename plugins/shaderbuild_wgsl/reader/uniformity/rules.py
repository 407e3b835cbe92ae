"""What the built-in functions and values need and give, as the specification lists it."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild_wgsl.reader import syntax
from shaderbuild_wgsl.reader.uniformity.graph import ANY_SCOPE, SUBGROUP, WORKGROUP

UNIFORM_ARGUMENT: Final = {
    "workgroupUniformLoad": 0,
    "subgroupShuffleUp": 1,
    "subgroupShuffleDown": 1,
    "subgroupShuffleXor": 1,
}
"""The built-ins with an argument that must be uniform, and its index."""

_REDUCTIONS: Final = frozenset(
    "subgroup" + name
    for name in "Add All And Any Ballot Broadcast BroadcastFirst Max Min Mul Or Xor".split()
)
_UNIFORM_INPUTS: Final = frozenset(["workgroup_id", "num_workgroups", "num_subgroups"])


def required_scope(call: syntax.Call) -> int:
    """The scope in which a built-in must be called uniformly, or 0 if there is no such need."""
    overload = call.overload
    if overload is None or severity_of(call) == "off":
        return 0
    if overload.traits & ir.traits.SUBGROUP:
        return SUBGROUP
    return WORKGROUP if overload.is_barrier or overload.traits & ir.traits.DERIVATIVE else 0


def severity_of(call: syntax.Call) -> str:
    return "error" if call.overload is not None and call.overload.is_barrier else call.severity


def result_scopes(call: syntax.Call, overload: ir.Overload) -> int:
    """The scopes in which a built-in's result may be non-uniform, whatever its arguments."""
    if overload.traits & ir.traits.SUBGROUP:
        return WORKGROUP if overload.name in _REDUCTIONS else ANY_SCOPE
    if overload.traits & (ir.traits.DERIVATIVE | ir.traits.ATOMIC):
        return ANY_SCOPE
    if overload.name == "textureLoad":
        texture = call.arguments[0].type
        if isinstance(texture, ir.Texture) and texture.access == "read_write":
            return ANY_SCOPE
    return 0


def input_scopes(io: ir.Interface | None, stage: str) -> int:
    """The scopes in which an entry point's input may be non-uniform."""
    name = "" if io is None else io.builtin
    if name in _UNIFORM_INPUTS or (name == "subgroup_size" and stage == "compute"):
        return 0
    return WORKGROUP if name == "subgroup_id" else ANY_SCOPE

"""The built-in inputs and outputs of the stages."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir


@final
class BuiltinValue:
    """`uses` are such as "vertex input". `extension` is the one to enable, if any."""

    def __init__(self, type: ir.Type, uses: list[str], extension: str = "") -> None:
        self.type: Final = type
        self.uses: Final = uses
        self.extension: Final = extension


_VEC3U: Final = ir.vector(ir.U32, 3)
BUILTIN_VALUES: Final = {
    "vertex_index": BuiltinValue(ir.U32, ["vertex input"]),
    "instance_index": BuiltinValue(ir.U32, ["vertex input"]),
    "clip_distances": BuiltinValue(ir.VOID, ["vertex output"], "clip_distances"),
    "position": BuiltinValue(ir.vector(ir.F32, 4), ["vertex output", "fragment input"]),
    "front_facing": BuiltinValue(ir.BOOL, ["fragment input"]),
    "frag_depth": BuiltinValue(ir.F32, ["fragment output"]),
    "primitive_index": BuiltinValue(ir.U32, ["fragment input"], "primitive_index"),
    "sample_index": BuiltinValue(ir.U32, ["fragment input"]),
    "sample_mask": BuiltinValue(ir.U32, ["fragment input", "fragment output"]),
    "local_invocation_id": BuiltinValue(_VEC3U, ["compute input"]),
    "local_invocation_index": BuiltinValue(ir.U32, ["compute input"]),
    "global_invocation_id": BuiltinValue(_VEC3U, ["compute input"]),
    "global_invocation_index": BuiltinValue(ir.U32, ["compute input"]),
    "workgroup_id": BuiltinValue(_VEC3U, ["compute input"]),
    "workgroup_index": BuiltinValue(ir.U32, ["compute input"]),
    "num_workgroups": BuiltinValue(_VEC3U, ["compute input"]),
    "subgroup_invocation_id": BuiltinValue(
        ir.U32, ["compute input", "fragment input"], "subgroups"
    ),
    "subgroup_size": BuiltinValue(ir.U32, ["compute input", "fragment input"], "subgroups"),
    "subgroup_id": BuiltinValue(ir.U32, ["compute input"], "subgroups"),
    "num_subgroups": BuiltinValue(ir.U32, ["compute input"], "subgroups"),
}

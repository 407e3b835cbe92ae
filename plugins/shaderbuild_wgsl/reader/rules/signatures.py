"""The rules for an entry point's inputs and outputs, taken together."""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild_wgsl.reader.reporting import Invalid
from shaderbuild_wgsl.reader.rules.builtin_values import BUILTIN_VALUES


def check_signature(entry: ir.EntryPoint) -> None:
    function = entry.function
    inputs: dict[str, int] = {}
    for parameter in function.parameters:
        what = f"the parameter '{parameter.name}'"
        _check(f"{entry.stage} input", what, parameter.type, parameter.io, parameter.pos, inputs)
    outputs: dict[str, int] = {}
    if function.result is not ir.VOID:
        if entry.stage == "compute":
            raise Invalid("a compute entry point returns nothing", function.pos)
        use, what = f"{entry.stage} output", f"the result of '{function.name}'"
        _check(use, what, function.result, function.result_io, function.pos, outputs)
    if entry.stage == "vertex" and "@builtin(position)" not in outputs:
        raise Invalid("a vertex entry point must return '@builtin(position)'", function.pos)


def _check(
    use: str, what: str, type: ir.Type, io: ir.Interface | None, pos: int, seen: dict[str, int]
) -> None:
    if not isinstance(type, ir.Struct):
        _check_one(use, what, type, io, pos, seen)
        return
    for member in type.members:
        if isinstance(member.type, ir.Struct):
            raise Invalid(f"a struct that is a {use} cannot hold another struct", member.pos)
        _check_one(use, f"the member '{member.name}'", member.type, member.io, member.pos, seen)


def _check_one(
    use: str, what: str, type: ir.Type, io: ir.Interface | None, pos: int, seen: dict[str, int]
) -> None:
    if io is None:
        wanted = "'@builtin'" if use == "compute input" else "'@location' or '@builtin'"
        raise Invalid(f"{what} is a {use}, so it needs {wanted}", pos)
    if io.builtin:
        slot, uses = f"@builtin({io.builtin})", BUILTIN_VALUES[io.builtin].uses
    elif io.color >= 0:
        slot, uses = f"@color({io.color})", ["fragment input"]
    elif io.blend_src >= 0:
        slot, uses = f"@blend_src({io.blend_src})", ["fragment output"]
    else:
        slot = f"@location({io.location})"
        uses = ["vertex input", "vertex output", "fragment input", "fragment output"]
        if use in uses[1:3] and ir.scalar_of(type).is_integer and io.interpolation != "flat":
            raise Invalid(f"{what} is an integer {use}, so it needs '@interpolate(flat)'", pos)
    if use not in uses:
        raise Invalid(f"'{slot}' cannot be a {use}", pos)
    if slot in seen:
        raise Invalid(f"'{slot}' is used twice", pos, [("it is first used here", seen[slot])])
    seen[slot] = pos

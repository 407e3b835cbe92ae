"""Build the subgroup operations that WGSL lacks from HLSL's wave operations.

    subgroupBallotBitCount(b)   ->   the sum of countOneBits(b & the lanes below WaveGetLaneCount())
    subgroupRotate(e, delta)    ->   subgroupShuffle(e, (lane + delta) & (WaveGetLaneCount() - 1))

HLSL scans only sums and products, and has no clusters. Any other scan, and each clustered
reduction, reads the active lanes in turn and takes in those that count for this one.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import named_arguments, named_for
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.lowering.lanes import lane_count, lanes_below, own_lane
from shaderbuild_hlsl.writer.state import Pass

_OPERATORS: Final = {"Add": "+", "Mul": "*", "And": "&", "Or": "|", "Xor": "^"}
_RANGES: Final = ("Inclusive", "Exclusive", "Clustered")
_INFINITY: Final = 0x7F800000


def run(module: ir.Module, context: Context) -> None:
    _Operations(module, context, ir.traits.SUBGROUP).run()


@final
class _Operations(Pass):
    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin) or not node.overload.traits & ir.traits.EXTENDED:
            return node
        name = node.name.removeprefix("subgroup")
        arguments = named_arguments(node)
        if name.endswith("Rotate"):
            return self._rotate(node)
        if name.startswith("Quad"):
            self.require_dxil("6.7", f"`{node.name}`", node.pos)
            own = ir.traits.EFFECT | ir.traits.READS
            return ir.Intrinsic(name, ir.BOOL, node.arguments, own, False, node.pos)
        if "Ballot" in name:
            return self.call(node.name, arguments, lambda o, g: _of_ballot(o, name, g), node.pos)
        if name.startswith(_RANGES):
            function = named_for(node.name, node.type)
            return self.call(function, arguments, lambda o, g: _lane_by_lane(o, name, g), node.pos)
        return node

    def _rotate(self, node: ir.Builtin) -> ir.Expr:
        size = node.argument("size")
        last = ir.binary("-", lane_count() if size is None else size, 1)
        lane = ir.binary("&", ir.binary("+", own_lane(), node.arguments[1]), last)
        if size is not None:
            lane = ir.binary("|", lane, ir.binary("&", own_lane(), ir.Unary("~", last)))
        return ir.builtin("subgroupShuffle", node.arguments[0], lane, pos=node.pos)


def _has_lane(ballot: ir.Expr, lane: ir.Expr) -> ir.Expr:
    word = ir.Index(ballot, ir.binary("&", ir.binary(">>", lane, 5), 3))
    return ir.binary("!=", ir.binary("&", ir.binary(">>", word, ir.binary("&", lane, 31)), 1), 0)


def _of_ballot(out: ir.Writer, name: str, given: list[ir.Expr]) -> ir.Expr:
    if name == "InverseBallot" or name == "BallotBitExtract":
        return _has_lane(given[0], given[1] if len(given) > 1 else out.let("lane", own_lane()))
    count = own_lane() if "Exclusive" in name else lane_count()
    if "Inclusive" in name:
        count = ir.binary("+", own_lane(), 1)
    words = out.let("words", ir.binary("&", given[0], lanes_below(out, count)))
    if name.endswith("BitCount"):
        counts = out.let("counts", ir.builtin("countOneBits", words))
        return ir.builtin("dot", counts, ir.constant(words.type, 1))
    is_lowest = name.endswith("LSB")
    bits = out.let(
        "found", ir.builtin("firstTrailingBit" if is_lowest else "firstLeadingBit", words)
    )
    result: ir.Expr = ir.constant(ir.U32, -1)
    for index in [3, 2, 1, 0] if is_lowest else [0, 1, 2, 3]:
        lane = ir.binary("+", ir.part(bits, index), 32 * index)
        result = ir.builtin("select", result, lane, ir.binary("!=", ir.part(words, index), 0))
    return result


def _lane_by_lane(out: ir.Writer, name: str, given: list[ir.Expr]) -> ir.Expr:
    value, operation = given[0], name[len("Inclusive") :]
    own = out.let("own", own_lane())
    active = out.let("active", ir.builtin("subgroupBallot", True))
    total = out.var("total", value.type, _identity(operation, value.type))
    lane, round = out.for_range(0, lane_count())
    body = round.if_(_has_lane(active, lane))
    other = body.let("other", ir.builtin("subgroupShuffle", value, lane))
    if name.startswith("Clustered"):
        counts = ir.binary("<", ir.binary("^", lane, own), given[1])
    else:
        counts = ir.binary("<=" if name.startswith("Inclusive") else "<", lane, own)
    if operation in _OPERATORS:
        both = ir.binary(_OPERATORS[operation], ir.Load(total), other)
    else:
        both = ir.builtin(operation.lower(), ir.Load(total), other)
    body.if_(counts).store(total, both)
    return ir.Load(total)


def _identity(operation: str, type: ir.Type) -> ir.Expr:
    scalar = ir.scalar_of(type)
    if operation != "Min" and operation != "Max":
        return ir.constant(type, {"Mul": 1, "And": -1}.get(operation, 0))
    if not scalar.is_float:
        return ir.constant(type, scalar.highest if operation == "Min" else scalar.lowest)
    infinity = ir.Intrinsic("asfloat", ir.F32, [ir.u32(_INFINITY | (operation == "Max") << 31)])
    return ir.splat(ir.convert(infinity, scalar), type.width)

"""Build the subgroup operations that WGSL lacks from HLSL's wave operations.

    subgroupBallotBitCount(b)   ->   the sum of countOneBits(b & the lanes below WaveGetLaneCount())
    subgroupRotate(e, delta)    ->   subgroupShuffle(e, (lane + delta) & (WaveGetLaneCount() - 1))

HLSL scans only sums and products, and has no clusters. Any other scan, and each clustered
reduction, reads the active lanes in turn and takes in those that count for this one.
"""

from __future__ import annotations

from functools import partial
from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import named_arguments, named_for
from shaderbuild.plugin import Context
from shaderbuild_hlsl.writer.lowering.lanes import lane_count, lanes_below, own_lane
from shaderbuild_hlsl.writer.state import Pass

_OPERATORS: Final = {"Add": "+", "Mul": "*", "And": "&", "Or": "|", "Xor": "^"}
_RANGES: Final = ("Inclusive", "Exclusive", "Clustered")
_INFINITY: Final = 0x7F800000


def run(module: ir.Module, context: Context) -> None:
    Pass(module, context, ir.traits.SUBGROUP).replace(ir.Builtin, _lower)


def _lower(rewriter: Pass, node: ir.Builtin) -> ir.Expr:
    if not node.overload.traits & ir.traits.EXTENDED:
        return node
    name = node.name.removeprefix("subgroup")
    arguments = named_arguments(node)
    if name.endswith("Rotate"):
        return _rotate(node)
    if name.startswith("Quad"):
        rewriter.require_dxil("6.7", f"`{node.name}`", node.pos)
        own = ir.traits.EFFECT | ir.traits.READS
        return ir.Intrinsic(name, ir.BOOL, node.arguments, own, False, node.pos)
    if "Ballot" in name:
        return rewriter.call(node.name, arguments, partial(_of_ballot, name), node.pos)
    if name.startswith(_RANGES):
        function = named_for(node.name, node.type)
        return rewriter.call(function, arguments, partial(_lane_by_lane, name), node.pos)
    return node


def _rotate(node: ir.Builtin) -> ir.Expr:
    size = node.argument("size")
    last = ir.binary("-", lane_count() if size is None else size, 1)
    lane = ir.binary("&", ir.binary("+", own_lane(), node.arguments[1]), last)
    if size is not None:
        lane = ir.binary("|", lane, ir.binary("&", own_lane(), ir.Unary("~", last)))
    return ir.builtin("subgroupShuffle", node.arguments[0], lane, pos=node.pos)


def _has_lane(ballot: ir.Expr, lane: ir.Expr) -> ir.Expr:
    word = ir.Index(ballot, ir.binary("&", ir.binary(">>", lane, 5), 3))
    return ir.binary("!=", ir.binary("&", ir.binary(">>", word, ir.binary("&", lane, 31)), 1), 0)


def _of_ballot(name: str, out: ir.Writer, *given: ir.Expr) -> ir.Expr:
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
    search = "firstTrailingBit" if is_lowest else "firstLeadingBit"
    bits = out.let("found", ir.builtin(search, words))
    result: ir.Expr = ir.constant(ir.U32, -1)
    for index in [3, 2, 1, 0] if is_lowest else [0, 1, 2, 3]:
        lane = ir.binary("+", ir.part(bits, index), 32 * index)
        result = ir.builtin("select", result, lane, ir.binary("!=", ir.part(words, index), 0))
    return result


def _lane_by_lane(name: str, out: ir.Writer, *given: ir.Expr) -> ir.Expr:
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

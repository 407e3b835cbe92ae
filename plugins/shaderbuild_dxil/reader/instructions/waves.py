"""Wave and quad operations. A helper lane takes part in those of its quad, and in no others."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import component
from shaderbuild_dxil.reader.bitcode.values import Value
from shaderbuild_dxil.reader.functions.code import Code, Readers
from shaderbuild_dxil.reader.opcodes import arguments_of, operation_of
from shaderbuild_dxil.reader.scalars import as_signed, select, to_words

_VOTES: Final = {
    "WaveIsFirstLane": "subgroupElect",
    "WaveAnyTrue": "subgroupAny",
    "WaveAllTrue": "subgroupAll",
    "WaveActiveAllEqual": "subgroupAllEqual",
    "WaveActiveBallot": "subgroupBallot",
}
_BIT_COUNTS: Final = {
    "WaveAllBitCount": "subgroupBallotBitCount",
    "WavePrefixBitCount": "subgroupBallotExclusiveBitCount",
}
_REDUCTIONS: Final = "Add Mul Min Max".split()
_BIT_REDUCTIONS: Final = "And Or Xor".split()
_PREFIX_OPERATORS: Final = "+ & | ^ *".split()
_IDENTITIES: Final = {"*": 1, "&": -1}
_SWAPS: Final = "quadSwapX quadSwapY quadSwapDiagonal".split()


def _lane(code: Code) -> ir.Expr:
    return ir.Load(code.builtin_input("subgroup_invocation_id", ir.U32))


def _lane_count(code: Code) -> ir.Expr:
    return ir.Load(code.builtin_input("subgroup_size", ir.U32))


def _exchange(out: ir.Writer, name: str, operands: list[ir.Expr]) -> ir.Expr:
    """An operation that moves a value between lanes. A boolean goes as a word."""
    scalar = ir.scalar_of(operands[0].type)
    value = ir.convert(operands[0], ir.U32) if scalar is ir.BOOL else operands[0]
    return ir.convert(out.let("moved", ir.builtin(name, value, *operands[1:])), scalar)


def _define(code: Code, call: Value, body: ir.Writer, result: ir.Expr) -> None:
    """Run `body` in the lanes that take part. A helper lane's result is its own operand, or 0."""
    if code.entry.stage == "fragment" and not code.properties.waves_include_helpers:
        given = [code.value(each) for each in arguments_of(call)[:1]]
        is_own = bool(given) and given[0].type is result.type
        kept = code.out.var("result", result.type, given[0] if is_own else ir.Zero(result.type))
        body.store(kept, result)
        is_pixel = ir.negate(code.is_helper())
        code.out.if_(is_pixel).body += body.body
        result = ir.Load(kept)
    else:
        code.out.body += body.body
    result = code.keep(result)
    code.define_parts(call, [component(result, index) for index in range(result.type.width)])


def _vote(code: Code, call: Value) -> None:
    body, operands = ir.Writer([]), code.values(arguments_of(call))
    _define(code, call, body, body.let("vote", ir.builtin(_VOTES[operation_of(call)], *operands)))


def _bit_count(code: Code, call: Value) -> None:
    body = ir.Writer([])
    ballot = body.let("ballot", ir.builtin("subgroupBallot", code.value(arguments_of(call)[0])))
    count = body.let("count", ir.builtin(_BIT_COUNTS[operation_of(call)], ballot))
    _define(code, call, body, count)


def _read_first(code: Code, call: Value) -> None:
    body, operands = ir.Writer([]), code.values(arguments_of(call))
    _define(code, call, body, _exchange(body, "subgroupBroadcastFirst", operands))


def _reduce(code: Code, call: Value) -> None:
    operation, arguments = operation_of(call), arguments_of(call)
    value, body = code.value(arguments[0]), ir.Writer([])
    scalar = ir.scalar_of(value.type)
    name = (_BIT_REDUCTIONS if operation == "WaveActiveBit" else _REDUCTIONS)[
        arguments[1].integer()
    ]
    if (name == "Min" or name == "Max") and scalar.is_integer and not arguments[2].integer():
        value = as_signed(value)
    prefix = "subgroupExclusive" if operation == "WavePrefixOp" else "subgroup"
    _define(code, call, body, ir.convert(_exchange(body, prefix + name, [value]), scalar))


def _each_lane(code: Code, out: ir.Writer, value: ir.Expr) -> tuple[ir.Expr, ir.Expr, ir.Writer]:
    """A loop over the lanes. Returns a lane's index, its value, and the body for an active one."""
    active = out.let("active", ir.builtin("subgroupBallot", True))
    index, body = out.for_range(0, _lane_count(code))
    body = body.if_(body.let("is_active", ir.builtin("subgroupBallotBitExtract", active, index)))
    return index, _exchange(body, "subgroupShuffle", [value, index]), body


def _bit_in(mask: ir.Expr, index: ir.Expr) -> tuple[ir.Expr, ir.Expr]:
    """A lane's word in a mask of four, and its bit there."""
    word = ir.Index(mask, ir.binary(">>", index, 5))
    return word, ir.binary("<<", ir.u32(1), ir.binary("&", index, 31))


def _match(code: Code, call: Value) -> None:
    value, out = code.value(arguments_of(call)[0]), ir.Writer([])
    mask = out.var("mask", ir.vector(ir.U32, 4), 0)
    index, other, body = _each_lane(code, out, value)
    for theirs, ours in zip(to_words(other), to_words(value), strict=True):
        body = body.if_(ir.Binary("==", theirs, ours))
    word, bit = _bit_in(mask, index)
    body.store(word, ir.Binary("|", ir.Load(word), bit))
    _define(code, call, out, ir.Load(mask))


def _multi_prefix(code: Code, call: Value) -> None:
    arguments, out = arguments_of(call), ir.Writer([])
    value, operator = code.value(arguments[0]), "+"
    if operation_of(call) == "WaveMultiPrefixOp":
        operator = _PREFIX_OPERATORS[arguments[5].integer()]
    else:
        value = ir.convert(value, ir.U32)
    mask = out.let("mask", ir.Construct(ir.vector(ir.U32, 4), code.values(arguments[1:5])))
    total = out.var("total", value.type, _IDENTITIES.get(operator, 0))
    index, other, body = _each_lane(code, out, value)
    word, bit = _bit_in(mask, index)
    is_member = ir.binary("!=", ir.Binary("&", word, bit), 0)
    counts = ir.Binary("&", is_member, ir.Binary("<", index, _lane(code)))
    body.store(total, select(ir.Load(total), ir.Binary(operator, ir.Load(total), other), counts))
    _define(code, call, out, ir.Load(total))


def _read_lane(code: Code, call: Value) -> None:
    operation, arguments = operation_of(call), arguments_of(call)
    value = code.value(arguments[0])
    if operation == "QuadOp":
        code.define(call, _exchange(code.out, _SWAPS[arguments[1].integer()], [value]))
        return
    name, lane = "subgroupShuffle", code.value(arguments[1])
    if operation == "QuadReadLaneAt" and isinstance(lane, ir.Constant):
        name, lane = "quadBroadcast", ir.u32(lane.value & 3)
    elif operation == "QuadReadLaneAt":
        lane = ir.Binary("|", ir.binary("&", _lane(code), ~3), ir.binary("&", lane, 3))
    code.define(call, _exchange(code.out, name, [value, lane]))


def _quad_vote(code: Code, call: Value) -> None:
    condition, kind = arguments_of(call)
    result = code.value(condition)
    for swap in _SWAPS[:2]:
        other = _exchange(code.out, swap, [result])
        result = code.keep(ir.Binary("&" if kind.integer() else "|", result, other))
    code.define(call, result)


def _query(code: Code, call: Value) -> None:
    code.define(
        call, _lane(code) if operation_of(call) == "WaveGetLaneIndex" else _lane_count(code)
    )


READERS: Final[Readers] = {
    " ".join(_VOTES): _vote,
    " ".join(_BIT_COUNTS): _bit_count,
    "WaveReadLaneFirst": _read_first,
    "WaveActiveOp WaveActiveBit WavePrefixOp": _reduce,
    "WaveMatch": _match,
    "WaveMultiPrefixOp WaveMultiPrefixBitCount": _multi_prefix,
    "WaveReadLaneAt QuadReadLaneAt QuadOp": _read_lane,
    "QuadVote": _quad_vote,
    "WaveGetLaneIndex WaveGetLaneCount": _query,
}

"""Spell out, in WGSL's terms, the extended built-ins that have an exact formula.

    floorMod(a, b)          ->   a - b * floor(a / b)
    isNan(x)                ->   (bitcast<u32>(x) & 0x7fffffff) > 0x7f800000
    terminateInvocation()   ->   discard; return;

A memory barrier becomes part of a control barrier right beside it. Any other built-in stays,
for `refuse_wide`. A back end that has some of its own takes those first.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_transforms.walking.lowering import Lowering, Steps, named_for, recast, unsigned_of

_WORKGROUP_SCOPE: Final = 2
_BARRIERS: Final = {0x100: "workgroupBarrier", 0x40: "storageBarrier", 0x800: "textureBarrier"}


def run(module: ir.Module, context: Context) -> None:
    if module.wide:
        rewriter = _Builtins(module)
        rewriter.run()
        if rewriter.weakens_scope:
            message = "a barrier orders memory only within the workgroup here, not on the device"
            context.warnings.append(ir.diagnostic_at(module.sources, "warning", message, -1))


@final
class _Builtins(Lowering):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.EXTENDED)
        self.weakens_scope = False
        self.in_continuing: set[ir.Stmt] = set()

    def leave(self, node: ir.Expr) -> ir.Expr:
        if not isinstance(node, ir.Builtin):
            return node
        if node.name == "atomicCompSwap":
            return self.swap(node)
        if node.name == "subgroupAllEqual":
            value = self.out.keep(node.arguments[0], "value")
            value = ir.convert(value, ir.U32) if value.type.scalar is ir.BOOL else value
            first = self.out.let("first", ir.builtin("subgroupBroadcastFirst", value))
            return ir.builtin("subgroupAll", ir.builtin("all", ir.binary("==", value, first)))
        formula = _FORMULAS.get(node.name)
        if formula is None:
            return node
        arguments = {"abc"[index]: each for index, each in enumerate(node.arguments)}
        return self.apply(
            named_for(node.name, node.arguments[0].type), arguments, formula, node.pos
        )

    def swap(self, node: ir.Builtin) -> ir.Expr:
        """WGSL's exchange may fail for no reason, and is then tried again."""
        place, wanted, value = [self.out.keep(each) for each in node.arguments]
        old, round = self.out.var("old", node.type), ir.Writer([], node.pos)
        result = round.let("result", ir.builtin("atomicCompareExchangeWeak", place, wanted, value))
        round.store(old, ir.Field(result, 0))
        is_settled = ir.binary("||", ir.Field(result, 1), ir.binary("!=", ir.Load(old), wanted))
        round.if_(is_settled).add(ir.Break(node.pos))
        self.out.add(ir.Loop([], None, round.body, [], None, node.pos))
        return ir.Load(old)

    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Loop):
            self.in_continuing.update(ir.statements_in(statement.continuing))
        call = _call_of(statement)
        if call is not None and call.name == "terminateInvocation":
            assert self.function is not None
            self.out.add(ir.Discard(statement.pos))
            if statement not in self.in_continuing:
                result = self.function.result
                self.out.return_(None if result is ir.VOID else ir.Zero(result))
        elif call is not None and call.name in _BARRIERS.values():
            self.barrier(_memory_of(call))
        elif call is not None and call.name == "controlBarrier" and _number(call, 0) == 2:
            self.weakens_scope |= _number(call, 1) < _WORKGROUP_SCOPE and _number(call, 2) != 0
            self.barrier(_number(call, 2))
        elif call is not None and call.name == "memoryBarrier" and self.follows_barrier():
            self.descend(statement)
            self.barrier(0)
        else:
            self.descend(statement)

    def follows_barrier(self) -> bool:
        last = _call_of(self.out.body[-1]) if self.out.body else None
        return last is not None and last.name in _BARRIERS.values()

    def barrier(self, memory: int) -> None:
        """Write a control barrier, in the place of all barriers just before it."""
        body = self.out.body
        while body:
            last = _call_of(body[-1])
            if last is not None and last.name == "memoryBarrier":
                is_device = _number(last, 0) < _WORKGROUP_SCOPE and _number(last, 1) & 0x840 != 0
                self.weakens_scope |= is_device
                memory |= _number(last, 1)
            elif last is not None and last.name in _BARRIERS.values():
                memory |= _memory_of(last)
            else:
                break
            body.pop()
        names = [name for bit, name in _BARRIERS.items() if memory & bit]
        for name in names or ["workgroupBarrier"]:
            self.out.evaluate(ir.builtin(name))


def _call_of(statement: ir.Stmt) -> ir.Builtin | None:
    if isinstance(statement, ir.Evaluate) and isinstance(statement.value, ir.Builtin):
        return statement.value
    return None


def _memory_of(barrier: ir.Builtin) -> int:
    return sum([bit for bit, name in _BARRIERS.items() if name == barrier.name])


def _number(call: ir.Builtin, index: int) -> int:
    return int(ir.evaluate(call.arguments[index], {}))


def _magnitude_bits(value: ir.Expr) -> ir.Expr:
    """Compilers may assume that there is no NaN, and fold a comparison of floats away."""
    single = ir.convert(value, ir.F32)
    return ir.binary("&", ir.bitcast(single, ir.with_scalar(single.type, ir.U32)), 0x7FFFFFFF)


def _is_nan(steps: Steps, given: list[ir.Expr]) -> ir.Expr:
    return ir.binary(">", _magnitude_bits(given[0]), 0x7F800000)


def _is_inf(steps: Steps, given: list[ir.Expr]) -> ir.Expr:
    if given[0].type.scalar is ir.F64:
        return ir.binary(">", ir.builtin("abs", given[0]), 1.7976931348623157e308)
    return ir.binary("==", _magnitude_bits(given[0]), 0x7F800000)


def _less_or_greater(steps: Steps, given: list[ir.Expr]) -> ir.Expr:
    return ir.binary("|", ir.binary("<", given[0], given[1]), ir.binary(">", given[0], given[1]))


def _past_nan(steps: Steps, name: str, a: ir.Expr, b: ir.Expr) -> ir.Expr:
    plain = ir.builtin("select", ir.builtin(name, a, b), a, _is_nan(steps, [b]))
    return ir.builtin("select", plain, b, _is_nan(steps, [a]))


def _nan_min(steps: Steps, given: list[ir.Expr]) -> ir.Expr:
    return _past_nan(steps, "min", given[0], given[1])


def _nan_max(steps: Steps, given: list[ir.Expr]) -> ir.Expr:
    return _past_nan(steps, "max", given[0], given[1])


def _nan_clamp(steps: Steps, given: list[ir.Expr]) -> ir.Expr:
    return _past_nan(steps, "min", steps.let("raised", _nan_max(steps, given)), given[2])


def _floor_mod(steps: Steps, given: list[ir.Expr]) -> ir.Expr:
    a, b = given
    if ir.scalar_of(a.type).is_float:
        return ir.binary("-", a, ir.binary("*", b, ir.builtin("floor", ir.binary("/", a, b))))
    rest = steps.let("rest", ir.binary("%", a, b))
    both = "&&" if a.type.width == 1 else "&"  # wgpu has no `&` of booleans among overrides.
    differs = ir.binary(both, ir.binary("!=", rest, 0), ir.binary("<", ir.binary("^", rest, b), 0))
    return ir.builtin("select", rest, ir.binary("+", rest, b), differs)


def _mul_high(steps: Steps, given: list[ir.Expr]) -> ir.Expr:
    """Long multiplication, in digits of half the width."""
    scalar = ir.scalar_of(given[0].type)
    half = scalar.size * 4
    mask = (1 << half) - 1
    a, b = [recast(each, unsigned_of(each.type)) for each in given]
    a0, a1 = steps.let("a0", ir.binary("&", a, mask)), steps.let("a1", ir.binary(">>", a, half))
    b0, b1 = steps.let("b0", ir.binary("&", b, mask)), steps.let("b1", ir.binary(">>", b, half))
    carry = ir.binary(">>", ir.binary("*", a0, b0), half)
    first = steps.let("first", ir.binary("+", ir.binary("*", a1, b0), carry))
    second = ir.binary("+", ir.binary("*", a0, b1), ir.binary("&", first, mask))
    carries = ir.binary("+", ir.binary(">>", first, half), ir.binary(">>", second, half))
    high = ir.binary("+", ir.binary("*", a1, b1), carries)
    for factor, other in [(given[0], b), (given[1], a)] if scalar.kind == "int" else []:
        is_negative = ir.binary("<", factor, 0)
        high = ir.binary(
            "-", high, ir.builtin("select", ir.constant(a.type, 0), other, is_negative)
        )
    return recast(high, scalar)


def _inverse(steps: Steps, given: list[ir.Expr]) -> ir.Expr:
    """The adjugate over the determinant."""
    matrix, type = given[0], given[0].type
    assert isinstance(type, ir.Matrix)
    size = range(type.columns)
    columns: list[ir.Expr] = []
    for column in size:
        cofactors = [_minor(matrix, type, row, column) for row in size]
        signed = [ir.Unary("-", c) if (r + column) % 2 else c for r, c in enumerate(cofactors)]
        columns.append(ir.Construct(type.column, signed))
    scale = ir.binary("/", 1.0, ir.builtin("determinant", matrix))
    return ir.binary("*", ir.Construct(type, columns), scale)


def _minor(matrix: ir.Expr, type: ir.Matrix, column: int, row: int) -> ir.Expr:
    letters = "xyzw"[: type.rows].replace("xyzw"[row], "")
    kept = [index for index in range(type.columns) if index != column]
    parts: list[ir.Expr] = [ir.Swizzle(ir.part(matrix, index), letters) for index in kept]
    if len(parts) == 1:
        return parts[0]
    smaller = ir.matrix(type.element, len(parts), len(parts))
    return ir.builtin("determinant", ir.Construct(smaller, parts))


_FORMULAS: Final[dict[str, Callable[[Steps, list[ir.Expr]], ir.Expr]]] = {
    "isNan": _is_nan,
    "isInf": _is_inf,
    "lessOrGreater": _less_or_greater,
    "nanMin": _nan_min,
    "nanMax": _nan_max,
    "nanClamp": _nan_clamp,
    "floorMod": _floor_mod,
    "mulHigh": _mul_high,
    "inverse": _inverse,
}

"""Flag the outcomes of each operation that decides something, for a search to aim at.

Branch coverage would miss most of them. A comparison also has its boundaries: a wrong limit shows
only where the two sides are equal, or 1 apart. `min` and `clamp` choose without a branch. A loop's
step shows only in its later rounds, and a stride only where it multiplies more than 0 or 1.

    a < b   ->   flag(a < b); flag(a >= b); flag(a == b); flag(a - b == 1); flag(b - a == 1); a < b

A run may also invert one outcome of one condition, to see whether any output depends on it.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from shaderbuild import ir
from shaderbuild.testing.instrumenting.debug_buffer import DebugBuffer, ends_invocation

INVERTED, INVERSIONS = "inverted_outcome", "inversions"
"""The settings: an outcome's flag, and how often each invocation is to get the other outcome."""

_Conditions = tuple[list[ir.Expr], list[ir.Expr]]
_ORDERS = ("<", "<=", ">", ">=")
_CHOICES = frozenset(["abs", "clamp", "max", "min", "saturate", "sign", "smoothstep", "step"])


@dataclass(frozen=True)
class Decision:
    """The flags of one node. Wherever it runs, it raises one of its `outcomes`."""

    node: ir.Expr | ir.Stmt
    outcomes: Sequence[int]
    boundaries: Sequence[int] = ()

    @property
    def is_invertible(self) -> bool:
        return isinstance(self.node, ir.Expr) and self.node.type.scalar is ir.BOOL


def decides(node: ir.Expr) -> bool:
    if isinstance(node, ir.Binary):
        is_integer = ir.scalar_of(node.type).is_integer
        return node.op in (*_ORDERS, "==", "!=") or (is_integer and node.op in ("*", "/", "%"))
    return isinstance(node, ir.Builtin) and node.name in _CHOICES


def flag_decisions(buffer: DebugBuffer, wanted: Container[ir.Expr | ir.Stmt]) -> list[Decision]:
    """`wanted` holds loops, switches, `if`s, conditions, and nodes that `decides` is true of."""
    flagging = _Flagging(buffer, wanted)
    flagging.run()
    return flagging.decisions


def flag_effective_invocations(buffer: DebugBuffer) -> int:
    """Twin the flags for the invocations that store something, or that do not discard.

    What the others decide can seldom show. Gives the twins' distance, or 0 if there are none.
    """
    computes = buffer.module.entry_points[0].stage == "compute"
    marking = _Marking(buffer, _stores if computes else ends_invocation)
    marking.run()
    if not marking.has_marked:
        return 0
    return buffer.twin_flags(ir.binary("==", ir.Load(marking.mark), int(computes)))


def _stores(statement: ir.Stmt) -> bool:
    if isinstance(statement, ir.Store):
        return bool(statement.place.type.traits & ir.traits.STORAGE)
    effect = statement.value if isinstance(statement, ir.Bind | ir.Evaluate) else None
    if not isinstance(effect, ir.Builtin) or not effect.overload.traits & ir.traits.EFFECT:
        return False
    outside = ir.traits.STORAGE | ir.traits.HANDLE
    return not effect.name.endswith("Load") and any(
        e.type.traits & outside for e in effect.arguments
    )


class _Marking(ir.Rewriter):
    def __init__(self, buffer: DebugBuffer, is_decorated: Callable[[ir.Stmt], bool]) -> None:
        super().__init__(buffer.module, 0)
        self._is_marked, self.mark, self.has_marked = is_decorated, buffer.private("mark"), False

    def statement(self, statement: ir.Stmt) -> None:
        if self._is_marked(statement):
            self.out.store(self.mark, 1)
            self.has_marked = True
        self.descend(statement)


class _Flagging(ir.Rewriter):
    def __init__(self, buffer: DebugBuffer, wanted: Container[ir.Expr | ir.Stmt]) -> None:
        super().__init__(buffer.module)
        self._buffer, self._wanted = buffer, wanted
        self.decisions: list[Decision] = []

    def expression(self, node: ir.Expr) -> ir.Expr:
        made = super().expression(node)
        if node not in self._wanted or self.function is None or isinstance(node, ir.Symbol):
            return made
        if decides(node):
            made = self._over_lets(made)
        else:
            made = self.out.keep(made)
        self._add(node, self.out, self._conditions(made))
        decision = self.decisions[-1]
        return self._invertible(made, decision) if decision.is_invertible else made

    def statement(self, statement: ir.Stmt) -> None:
        self.descend(statement)
        if statement not in self._wanted:
            return
        self.out.body.pop()
        if isinstance(statement, ir.Switch):
            selector = statement.selector = self.out.keep(statement.selector)
            values = [value for case in statement.cases for value in case.values]
            cases = [ir.binary("==", selector, value) for value in values]
            self._add(statement, self.out, ([*cases, ir.constant(ir.BOOL, True)], []))
        elif isinstance(statement, ir.If):
            arms = []
            for body in (*(each.body for each in statement.branches), statement.otherwise):
                head = ir.Writer([], statement.pos)
                arms.append(self._buffer.flag(head, ir.constant(ir.BOOL, True)))
                body[:0] = head.body
            self.decisions.append(Decision(statement, arms))
        elif isinstance(statement, ir.Loop):
            entered = self._buffer.flag(self.out, ir.constant(ir.BOOL, True))
            rounds, head = self.out.var("rounds", ir.U32, 0), ir.Writer([], statement.pos)
            head.store(rounds, ir.binary("+", ir.Load(rounds), 1))
            second, third = (
                self._buffer.flag(head, ir.binary("==", ir.Load(rounds), each)) for each in (2, 3)
            )
            # With its condition in its body, a loop that runs twice begins three rounds.
            self.decisions.append(Decision(statement, [entered, second, third]))
            statement.body[:0] = head.body
        self.out.add(statement)

    def _add(self, node: ir.Expr | ir.Stmt, out: ir.Writer, conditions: _Conditions) -> None:
        outcomes, boundaries = ([self._buffer.flag(out, e) for e in each] for each in conditions)
        self.decisions.append(Decision(node, outcomes, boundaries))

    def _invertible(self, condition: ir.Expr, decision: Decision) -> ir.Expr:
        width, left = condition.type.width, self._buffer.setting(INVERSIONS)
        true, false = (ir.splat(ir.u32(each), width) for each in decision.outcomes)
        outcome = ir.builtin("select", false, true, condition)
        is_chosen = ir.binary("==", outcome, ir.splat(self._buffer.setting(INVERTED), width))
        is_allowed = ir.splat(ir.binary(">", left, 0), width)
        inverts = self.out.let("inverts", ir.binary("&", is_chosen, is_allowed))
        spent = ir.convert(ir.builtin("any", inverts), ir.U32)
        self.out.store(left.place, ir.binary("-", left, spent))
        return ir.binary("!=", condition, inverts)

    def _over_lets(self, node: ir.Expr) -> ir.Expr:
        operands = [self.out.keep(each) for each in node.operands()]
        if isinstance(node, ir.Binary):
            return ir.Binary(node.op, operands[0], operands[1], node.pos)
        assert isinstance(node, ir.Builtin)
        return ir.Builtin(node.overload, node.type, operands, node.pos)

    def _conditions(self, node: ir.Expr) -> _Conditions:
        if isinstance(node, ir.Builtin):
            return _zones(node), []
        if node.type.scalar is not ir.BOOL:
            return [ir.binary(">", node, 1), ir.binary("<=", node, 1)], []
        outcomes = [node, ir.Unary("!", node)]
        if not isinstance(node, ir.Binary) or node.op not in _ORDERS:
            return outcomes, []
        gap = self.out.let("gap", ir.binary("-", node.left, node.right))
        if ir.scalar_of(gap.type).is_integer:
            return outcomes, [ir.binary("==", gap, each) for each in (-1, 0, 1)]
        near = self.out.let("near", ir.binary("<", ir.builtin("abs", gap), 1.0))
        sides = [ir.binary("&", near, ir.binary(op, gap, 0.0)) for op in "<>"]
        return outcomes, [*sides, ir.binary("==", gap, 0.0)]


def _zones(node: ir.Builtin) -> list[ir.Expr]:
    """Below, above and between the limits that the built-in holds a value against."""
    value, *limits = node.arguments
    if node.name == "smoothstep":
        *limits, value = node.arguments
    elif not limits:
        limits = [ir.constant(value.type, each) for each in range(1 + (node.name == "saturate"))]
    below = ir.binary("<", value, limits[0])
    if len(limits) == 1:
        return [below, ir.Unary("!", below)]
    above = ir.binary(">", value, limits[1])
    return [below, above, ir.Unary("!", ir.binary("|", below, above))]

"""Bounds on the value of an integer expression, by WGSL's meaning of each operation.

A range is (lowest, highest), and for a vector covers every component. A guard is left out on the
strength of one, so it may be too wide but never too narrow.
"""

from __future__ import annotations

from typing import Final, TypeAlias, final

from shaderbuild import ir
from shaderbuild.lowering import count_writes

Range: TypeAlias = tuple[int, int]

# Transforms ask about each node of a tree, so the work for one answer must be bounded.
_DEPTH: Final = 6
_TEXTURE_SIZE: Final = (0, 1 << 30)
_MIRRORED: Final = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


def exact_range(op: str, left: Range, right: Range) -> Range:
    """That of a sum, a difference or a product, if nothing wrapped."""
    if op == "+":
        return left[0] + right[0], left[1] + right[1]
    if op == "-":
        return left[0] - right[1], left[1] - right[0]
    a, b, c, d = left[0] * right[0], left[0] * right[1], left[1] * right[0], left[1] * right[1]
    return min(min(a, b), min(c, d)), max(max(a, b), max(c, d))


def fits(range: Range, scalar: ir.Scalar) -> bool:
    return scalar.lowest <= range[0] and range[1] <= scalar.highest


@final
class Ranges:
    """What is known at one point of one function. Facts are kept only of values that are fixed."""

    def __init__(self, body: list[ir.Stmt]) -> None:
        self._body = body
        self._writes: dict[ir.Expr, int] | None = None
        self._known: dict[object, Range] = {}
        self._replaced: list[tuple[object, Range | None]] = []
        self._lengths: dict[ir.Expr, ir.Expr] = {}

    def of(self, node: ir.Expr, depth: int = _DEPTH) -> Range:
        if isinstance(node, ir.Constant):
            if node.type.width == 1:
                return node.value, node.value
            return min(node.value), max(node.value)
        key = self._key(node)
        if key is not None and key in self._known:
            return self._known[key]
        scalar = ir.scalar_of(node.type)
        range = scalar.lowest, scalar.highest
        if depth > 0:
            computed = self._computed(node, range, depth - 1)
            if fits(computed, scalar):
                return computed
        return range

    def is_below_length(self, index: ir.Expr, array: ir.Expr) -> bool:
        """Whether a comparison with `arrayLength(array)` leads here."""
        return (self._key(index), ir.root_of(array)) in self._known

    def writes(self, variable: ir.Expr) -> int:
        if self._writes is None:
            self._writes = count_writes(self._body)
        return self._writes.get(variable, 0)

    def define(self, symbol: ir.Expr, value: ir.Expr) -> None:
        """Note a let, or a variable that may prove to be written nowhere else."""
        scalar = value.type.scalar
        if scalar is None or not scalar.is_integer:
            return
        if isinstance(symbol, ir.Let):
            array = self._measured(value)
            if array is not None:
                self._lengths[symbol] = array
        elif self.writes(symbol):
            return
        self._known[symbol] = self.of(value)

    def mark(self) -> int:
        return len(self._replaced)

    def forget(self, mark: int) -> None:
        """Take back what was assumed since `mark`."""
        while len(self._replaced) > mark:
            key, range = self._replaced.pop()
            if range is None:
                del self._known[key]
            else:
                self._known[key] = range

    def assume_range(self, node: ir.Expr, range: Range) -> None:
        """`node` is a fixed value or a part of one, or else a variable that holds still for now."""
        key = node if isinstance(node, ir.Variable) else self._key(node)
        # Code that cannot run keeps its guards: a compiler refuses a constant out of bounds there.
        if key is not None and range[0] <= range[1]:
            self._note(key, range)

    def assume(self, condition: ir.Expr) -> None:
        if isinstance(condition, ir.Binary):
            op, left, right = condition.op, condition.left, condition.right
            if op == "&&" or op == "&":
                self.assume(left)
                self.assume(right)
            elif op in _MIRRORED and ir.scalar_of(left.type).is_integer:
                self._compare(left, op, right)
                self._compare(right, _MIRRORED[op], left)
        elif isinstance(condition, ir.Unary):
            self.assume_not(condition.operand)

    def assume_not(self, condition: ir.Expr) -> None:
        if isinstance(condition, ir.Binary) and (condition.op == "||" or condition.op == "|"):
            self.assume_not(condition.left)
            self.assume_not(condition.right)
        else:
            opposite = ir.negate(condition)
            if not isinstance(opposite, ir.Unary) or opposite.operand is not condition:
                self.assume(opposite)

    def _compare(self, node: ir.Expr, op: str, other: ir.Expr) -> None:
        key = self._key(node)
        if key is None:
            return
        low, high = self.of(node)
        other_low, other_high = self.of(other)
        if op == "<":
            high = min(high, other_high - 1)
            array = self._measured(other)
            if array is not None:
                self._note((key, array), (low, high))
        elif op == "<=":
            high = min(high, other_high)
        elif op == ">":
            low = max(low, other_low + 1)
        elif op == ">=":
            low = max(low, other_low)
        elif op == "==":
            low, high = max(low, other_low), min(high, other_high)
        elif other_low == other_high and low == other_low:
            low += 1
        self.assume_range(node, (low, high))

    def _note(self, key: object, range: Range) -> None:
        self._replaced.append((key, self._known.get(key)))
        self._known[key] = range

    def _key(self, node: ir.Expr) -> object:
        """What facts about a value are filed under, or None if it may change."""
        if isinstance(node, (ir.Let, ir.Parameter)):
            return node
        if isinstance(node, ir.Load):
            return node.place if node.place in self._known else None
        if isinstance(node, ir.Swizzle):
            base = self._key(node.base)
            return None if base is None else (base, node.letters)
        if isinstance(node, ir.Field):
            base = self._key(node.base)
            return None if base is None else (base, node.index)
        return None

    def _measured(self, node: ir.Expr) -> ir.Expr | None:
        """The symbol whose one runtime-sized array has the length `node`."""
        if isinstance(node, ir.Builtin) and node.name == "arrayLength":
            return None if node.traits & ir.traits.INDEX else ir.root_of(node.arguments[0])
        return self._lengths.get(node)

    def _computed(self, node: ir.Expr, whole: Range, depth: int) -> Range:
        if isinstance(node, ir.Binary):
            left, right = self.of(node.left, depth), self.of(node.right, depth)
            return _binary(node.op, left, right, whole, ir.scalar_of(node.type).size * 8)
        if isinstance(node, ir.Convert):
            source = ir.scalar_of(node.operand.type)
            if source.is_integer:
                return self.of(node.operand, depth)
            return whole if source.is_float else (0, 1)
        if isinstance(node, ir.Swizzle):
            return self.of(node.base, depth)
        if isinstance(node, ir.Construct):
            return self._spanning(node.arguments, depth)
        if isinstance(node, ir.Unary) and node.op == "-":
            return exact_range("-", (0, 0), self.of(node.operand, depth))
        if isinstance(node, ir.Builtin):
            return self._builtin(node, whole, depth)
        return whole

    def _spanning(self, nodes: list[ir.Expr], depth: int) -> Range:
        low, high = self.of(nodes[0], depth)
        for node in nodes[1:]:
            range = self.of(node, depth)
            low, high = min(low, range[0]), max(high, range[1])
        return low, high

    def _builtin(self, node: ir.Builtin, whole: Range, depth: int) -> Range:
        name, arguments = node.name, node.arguments
        if name == "min" or name == "max" or name == "clamp":
            low, high = self.of(arguments[0], depth)
            if name != "min":
                range = self.of(arguments[1], depth)
                low, high = max(low, range[0]), max(high, range[1])
            if name != "max":
                range = self.of(arguments[-1], depth)
                low, high = min(low, range[0]), min(high, range[1])
            return low, high
        if name == "select":
            return self._spanning(arguments[:2], depth)
        if name == "countOneBits" or name == "countLeadingZeros" or name == "countTrailingZeros":
            return 0, ir.scalar_of(node.type).size * 8
        if name == "textureDimensions" and len(arguments) == 1:
            texture = arguments[0].type
            if isinstance(texture, ir.Texture) and texture.kind != "external":
                return _TEXTURE_SIZE
        return whole


def _binary(op: str, left: Range, right: Range, whole: Range, bits: int) -> Range:
    if op == "+" or op == "-" or op == "*":
        return exact_range(op, left, right)
    if op == "&":
        if left[0] >= 0:
            return 0, min(left[1], right[1]) if right[0] >= 0 else left[1]
        return (0, right[1]) if right[0] >= 0 else whole
    if right[0] < 0:
        return whole
    if op == "%":
        most = max(right[1] - 1, 0)
        return max(min(left[0], 0), -most), min(max(left[1], 0), most)
    if op == "/":
        least = max(right[0], 1)
        return -(max(-left[0], 0) // least), max(left[1], 0) // least
    if op == ">>":
        least = right[0] if right[1] < bits else 0
        return min(left[0], 0) >> least, max(left[1], 0) >> least
    if left[0] < 0:
        return whole
    if op == "<<":
        return (left[0] << right[0], left[1] << right[1]) if right[1] < bits else whole
    return 0, (1 << max(left[1], right[1]).bit_length()) - 1

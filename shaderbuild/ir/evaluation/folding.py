"""Evaluate one node over constants, or a whole tree over constants and overrides."""

from __future__ import annotations

from collections.abc import Mapping
from typing import final

from shaderbuild.ir import traits
from shaderbuild.ir.builder import constant
from shaderbuild.ir.evaluation.conversions import bitcast_value, convert_value
from shaderbuild.ir.evaluation.functions import builtin_value
from shaderbuild.ir.evaluation.operators import binary_value, unary_value
from shaderbuild.ir.evaluation.rules import check_arguments, check_index, check_right_side
from shaderbuild.ir.evaluation.scalars import EvaluationError
from shaderbuild.ir.expressions import (
    Binary,
    Bitcast,
    Builtin,
    Constant,
    Construct,
    Convert,
    Expr,
    Field,
    Index,
    Mapper,
    Swizzle,
    Unary,
    Value,
    Zero,
)
from shaderbuild.ir.symbols import Override
from shaderbuild.ir.types import Vector, scalar_of, store_of


def fold(node: Expr) -> Expr:
    """One step: a Constant if `node`'s operands are Constants and its operation can be evaluated.

    Otherwise `node` itself, once the rules about single constant operands are checked. A part of a
    Zero is a Constant too, or a Zero if it is an array or a struct. Raises EvaluationError.
    """
    try:
        return _fold(node)
    except EvaluationError as error:
        raise EvaluationError(error.message, node.pos if error.pos < 0 else error.pos) from None


def _fold(node: Expr) -> Expr:
    if isinstance(node, Binary):
        left, right = node.left, node.right
        if not isinstance(right, Constant):
            return node
        if not isinstance(left, Constant):
            if node.traits & (traits.INT_DIVIDE | traits.SHIFT):
                scalar = scalar_of(left.type)
                if scalar.is_integer:
                    check_right_side(node.op, right, scalar)
            return node
        value = binary_value(node.op, left.value, left.type, right.value, right.type)
    elif isinstance(node, Construct):
        return _construct(node)
    elif isinstance(node, Builtin):
        return _builtin(node)
    elif isinstance(node, Index) and isinstance(node.index, Constant):
        check_index(node.index.value, store_of(node.base.type))
        return _part(node, node.base, node.index.value)
    elif isinstance(node, Field):
        return _part(node, node.base, node.index)
    elif isinstance(node, Convert) and isinstance(node.operand, Constant):
        value = convert_value(node.operand.value, node.operand.type, node.type)
    elif isinstance(node, Unary) and isinstance(node.operand, Constant):
        value = unary_value(node.op, node.operand.value, node.operand.type)
    elif isinstance(node, Bitcast) and isinstance(node.operand, Constant):
        value = bitcast_value(node.operand.value, node.operand.type, node.type)
    elif isinstance(node, Swizzle) and isinstance(node.base, Constant):
        parts = [node.base.value[each] for each in node.indices()]
        value = parts[0] if len(parts) == 1 else tuple(parts)
    else:
        return node
    return Constant(node.type, value, node.pos)


def _part(node: Expr, base: Expr, index: int) -> Expr:
    if isinstance(base, Constant):
        return Constant(node.type, base.value[index], node.pos)
    return _zero_for(node) if isinstance(base, Zero) else node


def _zero_for(node: Expr) -> Expr:
    if node.type.traits & traits.AGGREGATE:
        return Zero(node.type, node.pos)
    return constant(node.type, 0, node.pos)


def _construct(node: Construct) -> Expr:
    if node.traits & traits.SYMBOLS:
        return node
    type = node.type
    is_vector = isinstance(type, Vector)
    parts: list[Value] = []
    for argument in node.arguments:
        if not isinstance(argument, Constant):
            return node
        if is_vector and argument.type.width > 1:
            parts.extend(argument.value)
        else:
            parts.append(argument.value)
    if is_vector and len(parts) == 1:
        parts = parts * type.width
    return Constant(type, tuple(parts), node.pos)


def _builtin(node: Builtin) -> Expr:
    check_arguments(node)
    if node.traits & traits.SYMBOLS or not node.overload.is_const:
        return node
    values: list[Value] = []
    for argument in node.arguments:
        if not isinstance(argument, Constant):
            return node
        values.append(argument.value)
    return Constant(node.type, builtin_value(node, values), node.pos)


def evaluate(node: Expr, overrides: Mapping[Override, Value]) -> Value:
    """The value of a tree with no RUNTIME trait. An override that is not given has its default.

    One that is given an EvaluationError, as by `evaluate_overrides`, raises it where it is needed.
    """
    if isinstance(node, Constant):
        return node.value
    return _Evaluator(overrides).run(node).value


def evaluate_overrides(
    overrides: list[Override], given: Mapping[Override, Value]
) -> dict[Override, Value]:
    """The value of each of a module's overrides, or an EvaluationError that says why it has none.

    Given to `evaluate`, this saves working through a chain of defaults for each expression.
    """
    values = dict(given)
    for override in overrides:
        try:
            values[override] = evaluate(override, values)
        except EvaluationError as error:
            values[override] = EvaluationError(error.message, error.pos)
    return values


@final
class _Evaluator(Mapper):
    """Walks with a stack of its own and visits each node once, however overrides are chained."""

    def __init__(self, overrides: Mapping[Override, Value]) -> None:
        self.overrides = overrides
        self.known: dict[Expr, Expr] = {}

    def expression(self, node: Expr) -> Expr:
        return self.known[node]

    def run(self, root: Expr) -> Constant:
        stack = [root]
        while stack:
            node = stack[-1]
            if node not in self.known:
                missing = [each for each in self.inputs(node) if each not in self.known]
                if missing:
                    stack.extend(reversed(missing))
                    continue
                self.known[node] = self.step(node)
            stack.pop()
        return self.value_of(root)

    def value_of(self, node: Expr) -> Constant:
        result = self.known[node]
        return result if isinstance(result, Constant) else constant(result.type, 0, result.pos)

    def inputs(self, node: Expr) -> list[Expr]:
        """What `step` needs, as far as is known yet."""
        if isinstance(node, Override):
            if node in self.overrides:
                return []
            if node.initializer is None:
                message = f"the override '{node.name}' has no default, and was given no value"
                raise EvaluationError(message, node.pos)
            return [node.initializer]
        if isinstance(node, Binary) and (node.op == "&&" or node.op == "||"):
            if node.left not in self.known or self.decides(node):
                return [node.left]
        return node.operands()

    def decides(self, node: Binary) -> bool:
        """Whether the left side of a short circuit is its value."""
        return bool(self.value_of(node.left).value) == (node.op == "||")

    def step(self, node: Expr) -> Expr:
        if isinstance(node, Zero):
            return _zero_for(node)
        if isinstance(node, Override):
            if node in self.overrides or node.initializer is None:
                value = self.overrides[node]
                if isinstance(value, EvaluationError):
                    raise EvaluationError(value.message, value.pos)
                return Constant(node.type, value, node.pos)
            return self.known[node.initializer]
        if isinstance(node, Binary) and (node.op == "&&" or node.op == "||"):
            return self.known[node.left if self.decides(node) else node.right]
        if isinstance(node, Construct):
            return fold(Construct(node.type, [self.value_of(each) for each in node.arguments]))
        result = fold(node.map(self))
        if not isinstance(result, Constant) and not isinstance(result, Zero):
            raise EvaluationError("this has no value until the shader runs", node.pos)
        return result

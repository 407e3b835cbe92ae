"""Constant evaluation, by WGSL's rules."""

from __future__ import annotations

from collections.abc import Mapping

from shaderbuild.ir.expressions import Expr, Value
from shaderbuild.ir.symbols import Override
from shaderbuild.ir.types import Type


class EvaluationError(Exception):
    """An expression has no value: it overflows, divides by zero, or is outside a domain."""

    def __init__(self, message: str, pos: int = -1) -> None:
        super().__init__(message, pos)
        self.message = message
        self.pos = pos


def fold(node: Expr) -> Expr:
    """One step: a Constant if `node`'s operands are Constants and its operation can be evaluated.

    Otherwise `node` itself, once the rules about single constant operands are checked. Raises
    EvaluationError.
    """
    raise NotImplementedError


def convert_value(value: Value, source: Type, target: Type) -> Value:
    """An abstract value as `target`, a type of the same shape. EvaluationError if it can't fit."""
    raise NotImplementedError


def evaluate(node: Expr, overrides: Mapping[Override, Value]) -> Value:
    """The value of a tree with no RUNTIME trait. An override that is not given has its default."""
    raise NotImplementedError

"""Unary and binary operators on constants."""

from __future__ import annotations

import math

from shaderbuild.ir.evaluation.scalars import (
    EvaluationError,
    fits,
    rounded,
    show,
    unrepresentable,
    wrapped,
)
from shaderbuild.ir.expressions import Value
from shaderbuild.ir.types import Matrix, Scalar, Type, element_of, scalar_of


def unary_value(op: str, value: Value, type: Type) -> Value:
    if not isinstance(type, Scalar):
        element = element_of(type)
        return tuple([unary_value(op, part, element) for part in value])
    if type.is_float:
        return -value
    if type.is_integer:
        # The most negative value is its own negation, even as an abstract-int.
        whole: int = value
        return wrapped(-whole if op == "-" else ~whole, type)
    return not value


def binary_value(op: str, left: Value, left_type: Type, right: Value, right_type: Type) -> Value:
    if isinstance(left_type, Scalar):
        if isinstance(right_type, Scalar):
            return scalar_value(op, left, right, left_type)
        part = element_of(right_type)
        return tuple([binary_value(op, left, left_type, each, part) for each in right])
    part = element_of(left_type)
    if isinstance(right_type, Scalar):
        return tuple([binary_value(op, each, part, right, right_type) for each in left])
    if op == "*":
        scalar = scalar_of(left_type)
        if isinstance(left_type, Matrix):
            rows = transposed(left)
            if isinstance(right_type, Matrix):
                return tuple([_dots(rows, column, scalar) for column in right])
            return _dots(rows, right, scalar)
        if isinstance(right_type, Matrix):
            return _dots(right, left, scalar)
    other = element_of(right_type)
    return tuple([binary_value(op, each, part, right[i], other) for i, each in enumerate(left)])


def transposed(columns: Value) -> Value:
    return tuple(zip(*columns, strict=True))


def _dots(vectors: Value, vector: Value, type: Scalar) -> Value:
    return tuple([dot(each, vector, type) for each in vectors])


def dot(left: Value, right: Value, type: Scalar) -> Value:
    total = scalar_value("*", left[0], right[0], type)
    for index in range(1, len(left)):
        total = scalar_value("+", total, scalar_value("*", left[index], right[index], type), type)
    return total


def scalar_value(op: str, left: Value, right: Value, type: Scalar) -> Value:
    """`left op right`, where `type` is the left side's."""
    if op == "*" or op == "+" or op == "-" or op == "/" or op == "%":
        if type.is_float:
            return float_value(op, left, right, type)
        return _integer_value(op, left, right, type)
    if op == "<<":
        return _shift_left(left, right, type)
    if op == ">>":
        check_shift(right, type)
        return left >> right
    if op == "&" or op == "&&":
        return left & right
    if op == "|" or op == "||":
        return left | right
    if op == "^":
        return left ^ right
    if op == "==":
        return left == right
    if op == "!=":
        return left != right
    if op == "<":
        return left < right
    if op == "<=":
        return left <= right
    return left > right if op == ">" else left >= right


def float_value(op: str, left: float, right: float, type: Scalar) -> float:
    """One of + - * / and %, rounded."""
    if op == "*":
        result = left * right
    elif op == "+":
        result = left + right
    elif op == "-":
        result = left - right
    elif right == 0.0:
        raise EvaluationError(f"{show(left, type)} {op} {show(right, type)} divides by zero")
    elif op == "/":
        result = left / right
    else:
        result = _remainder(left, right, type)
    result = rounded(result, type)
    if not fits(result, type):
        raise unrepresentable(f"{show(left, type)} {op} {show(right, type)}", type)
    return result


def _remainder(left: float, right: float, type: Scalar) -> float:
    """WGSL's formula, rounded at each step as at run time. Where a step overflows, exactly."""
    product = rounded(right * math.modf(rounded(left / right, type))[1], type)
    return left - product if fits(product, type) else math.fmod(left, right)


def _integer_value(op: str, left: int, right: int, type: Scalar) -> int:
    if op == "*":
        result = left * right
    elif op == "+":
        result = left + right
    elif op == "-":
        result = left - right
    elif right == 0:
        raise EvaluationError(f"{left} {op} 0 divides by zero")
    elif right == -1 and left == type.lowest:
        raise EvaluationError(f"{left} {op} -1 overflows {type.name}")
    else:
        quotient = abs(left) // abs(right)
        if (left < 0) != (right < 0):
            quotient = -quotient
        return quotient if op == "/" else left - quotient * right
    if type.is_abstract and not type.lowest <= result <= type.highest:
        raise unrepresentable(f"{left} {op} {right}", type)
    return wrapped(result, type)


def check_shift(count: int, type: Scalar) -> None:
    bits = type.size * 8
    if count >= bits and not type.is_abstract:
        raise EvaluationError(
            f"the shift count {count} must be less than {bits}, the width of {type.name}"
        )


def _shift_left(value: int, count: int, type: Scalar) -> int:
    check_shift(count, type)
    result = value << min(count, 64)
    if not type.lowest <= result <= type.highest:
        raise unrepresentable(f"{value} << {count}", type)
    return result

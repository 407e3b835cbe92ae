"""Built-in functions on constants.

Where WGSL defines a function by a formula, each step of that is rounded and may overflow.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Final

from shaderbuild.ir.evaluation.bits import BIT_FUNCTIONS, packed, packed_dot, unpacked
from shaderbuild.ir.evaluation.conversions import convert_value
from shaderbuild.ir.evaluation.operators import (
    binary_value,
    dot,
    float_value,
    transposed,
    unary_value,
)
from shaderbuild.ir.evaluation.scalars import (
    EvaluationError,
    fits,
    rounded,
    show,
    unrepresentable,
    wrapped,
)
from shaderbuild.ir.expressions import Builtin, Value
from shaderbuild.ir.types import F16, Scalar, Type, scalar_of

_AS_IN_PYTHON: Final = """acos acosh asin asinh atan atan2 atanh cos cosh degrees exp ldexp log log2
    pow radians sin sinh sqrt tan tanh""".split()
_MATH: Final[dict[str, Callable[..., float]]] = {
    **{name: getattr(math, name) for name in _AS_IN_PYTHON},
    "ceil": lambda x: math.copysign(math.ceil(x), x),
    "exp2": lambda x: math.pow(2.0, x),
    "floor": lambda x: math.copysign(math.floor(x), x),
    "fract": lambda x: x - math.floor(x),
    "inverseSqrt": lambda x: 1.0 / math.sqrt(x),
    "round": lambda x: math.copysign(round(x), x),
    "saturate": lambda x: min(max(x, 0.0), 1.0),
    "step": lambda edge, x: 1.0 if edge <= x else 0.0,
    "trunc": lambda x: math.modf(x)[1],
}
_DOMAINS: Final = {
    "acos": "the argument must be from -1 to 1",
    "acosh": "the argument must be at least 1",
    "asin": "the argument must be from -1 to 1",
    "atanh": "the argument must be above -1 and below 1",
    "inverseSqrt": "the argument must be above 0",
    "log": "the argument must be above 0",
    "log2": "the argument must be above 0",
    "pow": "the base must be above 0, or 0 with an exponent above 0",
    "sqrt": "the argument must not be negative",
}


def builtin_value(node: Builtin, values: list[Value]) -> Value:
    """The result of a const built-in whose `rules` hold, given its arguments' values."""
    try:
        return _call(node.name, values, node.arguments[0].type)
    except EvaluationError as error:
        shown = ", ".join([show(values[i], each.type) for i, each in enumerate(node.arguments)])
        raise EvaluationError(f"{node.name}({shown}) has no value: {error.message}") from None


def _call(name: str, values: list[Value], type: Type) -> Value:
    whole = _WHOLE.get(name)
    if whole is not None:
        return whole(values, type)
    if name.startswith("pack"):
        return packed(name[4:], values[0])
    if name.startswith("unpack"):
        return unpacked(name[6:], values[0])
    scalar = scalar_of(type)
    if type is scalar:
        return _component(name, values, scalar)
    parts: list[Value] = []
    for index in range(type.width):
        lane = [value[index] if isinstance(value, tuple) else value for value in values]
        parts.append(_component(name, lane, scalar))
    return transposed(parts) if name == "frexp" or name == "modf" else tuple(parts)


def _component(name: str, values: list[Value], type: Scalar) -> Value:
    function = _COMPONENTWISE.get(name)
    if function is not None:
        return function(values, type)
    # pow is exp2(y * log2(x)), so it has a smaller domain than Python's.
    if name == "pow" and (values[0] < 0 or (values[0] == 0 and values[1] <= 0)):
        raise EvaluationError(_DOMAINS[name])
    try:
        result = rounded(_MATH[name](*values), type)
    except (ValueError, ZeroDivisionError):
        raise EvaluationError(_DOMAINS[name]) from None
    except OverflowError:
        result = math.inf
    if not fits(result, type):
        raise unrepresentable("the result", type)
    return result


def _abs(values: list[Value], type: Scalar) -> Value:
    return abs(values[0]) if type.is_float else wrapped(abs(values[0]), type)


def _sign(values: list[Value], type: Scalar) -> Value:
    sign = 1 if values[0] > 0 else -1 if values[0] < 0 else 0
    if type.is_float:
        return float(sign)
    return sign


def _fma(values: list[Value], type: Scalar) -> Value:
    return float_value("+", float_value("*", values[0], values[1], type), values[2], type)


def _floor_mod(values: list[Value], type: Scalar) -> Value:
    a, b = values
    if b == 0:
        raise EvaluationError("the divisor is zero")
    if type.is_integer:
        return a % b
    whole = float(math.floor(float_value("/", a, b, type)))
    return float_value("-", a, float_value("*", b, whole, type), type)


def _mix(values: list[Value], type: Scalar) -> Value:
    start = float_value("*", values[0], float_value("-", 1.0, values[2], type), type)
    return float_value("+", start, float_value("*", values[1], values[2], type), type)


def _smoothstep(values: list[Value], type: Scalar) -> Value:
    low, high, x = values
    t = float_value("/", float_value("-", x, low, type), float_value("-", high, low, type), type)
    t = min(max(t, 0.0), 1.0)
    return rounded(t * t * (3.0 - 2.0 * t), type)


_COMPONENTWISE: Final[dict[str, Callable[[list[Value], Scalar], Value]]] = {
    "abs": _abs,
    "clamp": lambda values, type: min(max(values[0], values[1]), values[2]),
    "floorMod": _floor_mod,
    "fma": _fma,
    "frexp": lambda values, type: math.frexp(values[0]),
    "max": lambda values, type: max(values),
    "min": lambda values, type: min(values),
    "mix": _mix,
    "modf": lambda values, type: math.modf(values[0]),
    "quantizeToF16": lambda values, type: convert_value(values[0], type, F16),
    "select": lambda values, type: values[1] if values[2] else values[0],
    "sign": _sign,
    "smoothstep": _smoothstep,
    **BIT_FUNCTIONS,
}


def _difference_of_products(a: float, b: float, c: float, d: float, type: Scalar) -> float:
    return float_value("-", float_value("*", a, b, type), float_value("*", c, d, type), type)


def _cross(values: list[Value], type: Type) -> Value:
    a, b = values
    scalar = scalar_of(type)
    pairs = [(1, 2), (2, 0), (0, 1)]
    return tuple([_difference_of_products(a[i], b[j], a[j], b[i], scalar) for i, j in pairs])


def _determinant(columns: Value, type: Scalar) -> float:
    """By cofactors of the first row."""
    if len(columns) == 1:
        only: float = columns[0][0]
        return only
    total = 0.0
    for index, column in enumerate(columns):
        minor = [other[1:] for i, other in enumerate(columns) if i != index]
        term = float_value("*", column[0], _determinant(minor, type), type)
        total = float_value("-" if index % 2 else "+", total, term, type)
    return total


def _length(value: Value, type: Type) -> Value:
    scalar = scalar_of(type)
    return abs(value) if type is scalar else rounded(math.sqrt(dot(value, value, scalar)), scalar)


def _distance(values: list[Value], type: Type) -> Value:
    return _length(binary_value("-", values[0], type, values[1], type), type)


def _normalize(values: list[Value], type: Type) -> Value:
    length = _length(values[0], type)
    if length == 0:
        raise EvaluationError("the vector's length is zero")
    return binary_value("/", values[0], type, length, scalar_of(type))


def _face_forward(values: list[Value], type: Type) -> Value:
    facing = dot(values[1], values[2], scalar_of(type)) < 0
    return values[0] if facing else unary_value("-", values[0], type)


def _reflect(values: list[Value], type: Type) -> Value:
    incident, normal = values
    scalar = scalar_of(type)
    twice = float_value("*", 2.0, dot(normal, incident, scalar), scalar)
    return binary_value("-", incident, type, binary_value("*", twice, scalar, normal, type), type)


def _refract(values: list[Value], type: Type) -> Value:
    incident, normal, ratio = values
    scalar = scalar_of(type)
    cosine = dot(normal, incident, scalar)
    sine_squared = _difference_of_products(1.0, 1.0, cosine, cosine, scalar)
    ratio_squared = float_value("*", ratio, ratio, scalar)
    k = _difference_of_products(1.0, 1.0, ratio_squared, sine_squared, scalar)
    if k < 0.0:
        return tuple([0.0] * type.width)
    bend = _fma([ratio, cosine, rounded(math.sqrt(k), scalar)], scalar)
    return tuple(
        [_difference_of_products(ratio, x, bend, normal[i], scalar) for i, x in enumerate(incident)]
    )


_WHOLE: Final[dict[str, Callable[[list[Value], Type], Value]]] = {
    "all": lambda values, type: all(values[0]) if type.width > 1 else values[0],
    "any": lambda values, type: any(values[0]) if type.width > 1 else values[0],
    "cross": _cross,
    "determinant": lambda values, type: _determinant(values[0], scalar_of(type)),
    "distance": _distance,
    "dot": lambda values, type: dot(values[0], values[1], scalar_of(type)),
    "dot4I8Packed": lambda values, type: packed_dot("4xI8", values[0], values[1]),
    "dot4U8Packed": lambda values, type: packed_dot("4xU8", values[0], values[1]),
    "faceForward": _face_forward,
    "length": lambda values, type: _length(values[0], type),
    "normalize": _normalize,
    "reflect": _reflect,
    "refract": _refract,
    "transpose": lambda values, type: transposed(values[0]),
}
"""The functions that are not component-wise. `type` is the first argument's."""

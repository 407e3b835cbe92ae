"""What WGSL asks of a constant operand, even where the other operands are not constant."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from shaderbuild.ir.builtins import BUILTINS
from shaderbuild.ir.evaluation.operators import check_shift
from shaderbuild.ir.evaluation.scalars import EvaluationError, show
from shaderbuild.ir.expressions import Builtin, Constant, Expr, Value
from shaderbuild.ir.types import Scalar, Type, count_of, scalar_of


def _components(node: Expr | None) -> list[Value]:
    """Those of a constant scalar or vector. Any other expression has none."""
    if not isinstance(node, Constant):
        return []
    return [node.value] if node.type.width == 1 else list(node.value)


def check_right_side(op: str, right: Constant, type: Scalar) -> None:
    """For a binary operator whose left side has the integer `type`."""
    if op == "/" or op == "%":
        if right.value == 0 if right.type.width == 1 else 0 in right.value:
            raise EvaluationError(f"integer division by zero: the divisor of '{op}' is or holds 0")
    elif op == "<<" or op == ">>":
        check_shift(right.value if right.type.width == 1 else max(right.value), type)


def check_index(index: int, whole: Type) -> None:
    count = count_of(whole)
    if index < 0 or 0 < count <= index:
        limits = f"from 0 to {count - 1}" if count else "0 or more"
        raise EvaluationError(f"index {index} is out of bounds: {whole.name} takes {limits}")


def check_arguments(node: Builtin) -> None:
    rule = _RULES.get(node.name)
    if rule is not None:
        rule(node)


def _clamp(node: Builtin) -> None:
    lows, highs = _components(node.arguments[1]), _components(node.arguments[2])
    for low, high in zip(lows, highs, strict=False):
        if low > high:
            type = scalar_of(node.type)
            raise EvaluationError(
                f"clamp's low limit {show(low, type)} is above its high limit {show(high, type)}"
            )


def _smoothstep(node: Builtin) -> None:
    lows, highs = _components(node.arguments[0]), _components(node.arguments[1])
    for low, high in zip(lows, highs, strict=False):
        if low == high:
            shown = show(low, scalar_of(node.type))
            raise EvaluationError(f"smoothstep's edges must differ, and both are {shown}")


def _ldexp(node: Builtin) -> None:
    type = scalar_of(node.type)
    limit = 128 if type.size == 4 else 16 if type.size == 2 else 1024
    for exponent in _components(node.arguments[1]):
        if exponent > limit:
            raise EvaluationError(
                f"ldexp's exponent is {exponent}, and must be at most {limit} for {type.name}"
            )


def _bit_field(node: Builtin) -> None:
    offset, count = node.arguments[-2], node.arguments[-1]
    if isinstance(offset, Constant) and isinstance(count, Constant):
        type = scalar_of(node.type)
        if offset.value + count.value > type.size * 8:
            raise EvaluationError(
                f"{node.name}'s offset {offset.value} and count {count.value} add up to more than "
                f"the {type.size * 8} bits of {type.name}"
            )


def _check_range(node: Builtin, parameter: str, lowest: int, highest: int) -> None:
    argument = node.argument(parameter)
    if isinstance(argument, Constant):
        for each in _components(argument):
            if not lowest <= each <= highest:
                raise EvaluationError(
                    f"{node.name}'s {parameter} must be from {lowest} to {highest}, not {each}",
                    argument.pos,
                )


def _sampling(node: Builtin) -> None:
    _check_range(node, "offset", -8, 7)
    _check_range(node, "component", 0, 3)


def _invocation(node: Builtin) -> None:
    _check_range(node, node.overload.parameters[1], 0, 3 if node.name == "quadBroadcast" else 127)


_RULES: Final[dict[str, Callable[[Builtin], None]]] = {
    "clamp": _clamp,
    "smoothstep": _smoothstep,
    "ldexp": _ldexp,
    "extractBits": _bit_field,
    "insertBits": _bit_field,
    "quadBroadcast": _invocation,
    "subgroupBroadcast": _invocation,
    "subgroupShuffle": _invocation,
    "subgroupShuffleDown": _invocation,
    "subgroupShuffleUp": _invocation,
    "subgroupShuffleXor": _invocation,
    **{name: _sampling for name in BUILTINS if name.startswith(("textureSample", "textureGather"))},
}

"""The rewriter of the transforms that replace an operation by a formula."""

from __future__ import annotations

from collections.abc import Callable
from typing import final

from shaderbuild import ir


@final
class Steps:
    """Names a formula's intermediate values, where there is a function to hold them."""

    def __init__(self, out: ir.Writer | None) -> None:
        self.out = out

    def let(self, name: str, value: ir.Expr) -> ir.Expr:
        return value if self.out is None else self.out.let(name, value)


class Lowering(ir.Rewriter):
    """Skips each function that lacks its traits, and covers the defaults of overrides too."""

    def __init__(self, module: ir.Module, interest: int) -> None:
        super().__init__(module, interest)
        self._formulas: dict[object, ir.Function] = {}

    def begin_function(self, function: ir.Function) -> bool:
        return ir.holds(function.body, self.interest)

    def run(self) -> None:
        for override in self.module.overrides:
            if override.initializer is not None:
                override.initializer = self.expression(override.initializer)
        super().run()

    def apply(
        self,
        name: str,
        arguments: dict[str, ir.Expr],
        formula: Callable[[Steps, list[ir.Expr]], ir.Expr],
        pos: int,
    ) -> ir.Expr:
        """`formula` of `arguments`, as a call of a function that is made once for each type.

        An initializer at module scope comes ahead of every function, so there it is spelled out.
        """
        values = list(arguments.values())
        if self.function is None:
            return formula(Steps(None), values)
        key = (name, *[value.type for value in values])
        function = self._formulas.get(key)
        if function is None:
            parameters = [ir.Parameter(each, value.type) for each, value in arguments.items()]
            out = ir.Writer([])
            result = formula(Steps(out), list(parameters))
            out.return_(result)
            function = self._formulas[key] = ir.Function(name, parameters, result.type)
            function.body = out.body
            self.module.functions.append(function)
        return ir.Call(function, values, pos)


def named_for(name: str, type: ir.Type) -> str:
    """A formula's name for one type, such as `div_i32` or `div_i32x3`."""
    width = f"x{type.width}" if type.width > 1 else ""
    return f"{name}_{ir.scalar_of(type).name}{width}"


def recast(value: ir.Expr, scalar: ir.Scalar) -> ir.Expr:
    """An integer value as another integer type, with no conversion that undoes the one inside."""
    if isinstance(value, ir.Convert):
        inner = value.operand
        between = ir.scalar_of(value.type)
        if inner.type.scalar is scalar and between.is_integer and between.size == scalar.size:
            return inner
    if isinstance(value, ir.Constant) and value.type.scalar is not scalar:
        type = ir.with_scalar(value.type, scalar)
        return ir.Constant(type, ir.convert_value(value.value, value.type, type), value.pos)
    return ir.convert(value, scalar)


def unsigned_of(type: ir.Type) -> ir.Scalar:
    return ir.scalar_type("uint", ir.scalar_of(type).size)


def are_ordered(low: ir.Expr, high: ir.Expr) -> bool:
    """Whether both are constants, and no component of `low` is above that of `high`."""
    if not isinstance(low, ir.Constant) or not isinstance(high, ir.Constant):
        return False
    if low.type.width == 1:
        return bool(low.value <= high.value)
    return all(low.value[index] <= high.value[index] for index in range(low.type.width))

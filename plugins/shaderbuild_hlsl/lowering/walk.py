"""The rewriter that the HLSL transforms share."""

from __future__ import annotations

from collections.abc import Callable

from shaderbuild import ir


class Lowering(ir.Rewriter):
    """Skips each function that lacks its traits, and covers the defaults of overrides too."""

    def __init__(self, module: ir.Module, interest: int) -> None:
        super().__init__(module, interest)
        self._made: dict[object, ir.Function] = {}

    def begin_function(self, function: ir.Function) -> bool:
        return ir.holds(function.body, self.interest)

    def run(self) -> None:
        module = self.module
        functions, module.functions = module.functions, []
        for override in module.overrides:
            if override.initializer is not None:
                override.initializer = self.expression(override.initializer)
        early, module.functions = module.functions, functions
        super().run()
        module.functions[:0] = early

    def call(
        self,
        name: str,
        arguments: dict[str, ir.Expr],
        write: Callable[[ir.Writer, list[ir.Expr]], ir.Expr | None],
        pos: int,
        variant: object = None,
    ) -> ir.Expr:
        """A call of a function that is made once for each name, argument types and `variant`.

        `write` is given the body and the parameters, and returns the result, if there is one.
        """
        values = list(arguments.values())
        key = (name, variant, *[value.type for value in values])
        function = self._made.get(key)
        if function is None:
            parameters = [ir.Parameter(each, value.type) for each, value in arguments.items()]
            function = self._made[key] = ir.Function(name, parameters)
            out = ir.Writer(function.body)
            result = write(out, list(parameters))
            if result is not None:
                function.result = result.type
                out.return_(result)
            function.effects = ir.holds(function.body, ir.traits.EFFECT)
            self.module.functions.append(function)
        return ir.Call(function, values, pos)


def short_name(type: ir.Type) -> str:
    """A word for a type in a function's name, such as `f32x3` or `Light_array`."""
    if isinstance(type, ir.Array):
        return short_name(type.element) + "_array"
    if isinstance(type, ir.Matrix):
        return f"mat{type.columns}x{type.rows}" + ("h" if type.element is ir.F16 else "")
    if isinstance(type, ir.Vector):
        return f"{type.element.name}x{type.count}"
    return type.name


def joined(scalar: ir.Scalar, parts: list[ir.Expr]) -> ir.Expr:
    """Scalars and vectors, converted to `scalar`, as one vector. A single part stays as it is."""
    parts = [ir.convert(part, scalar) for part in parts]
    if len(parts) == 1:
        return parts[0]
    return ir.Construct(ir.vector(scalar, sum([part.type.width for part in parts])), parts)


def components(vector: ir.Expr, first: int, count: int) -> ir.Expr:
    """A run of a value's components, or the value itself if that is all of it."""
    if count == vector.type.width:
        return vector
    return ir.Swizzle(vector, "xyzw"[first : first + count], vector.pos)

"""The base of the transforms that replace one operation by others."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any, TypeAlias, TypeVar

from mypy_extensions import mypyc_attr

from shaderbuild import ir
from shaderbuild.lowering.build import named_arguments, named_for
from shaderbuild.lowering.polyfills.table import POLYFILLS
from shaderbuild.lowering.search import blocks_in

Body: TypeAlias = Callable[..., ir.Expr | None]
"""Is given a Writer for a function's body, then each parameter, and returns the result, if any."""

_Self = TypeVar("_Self", bound="Lowering")
_Node = TypeVar("_Node", bound=ir.Expr)
_Statement = TypeVar("_Statement", bound=ir.Stmt)


@mypyc_attr(allow_interpreted_subclasses=True)
class Lowering(ir.Rewriter):
    """A Rewriter that covers overrides' defaults, and skips what lacks its traits.

    That is each such function, store, and unless it `sees_declarations`, let and variable.
    """

    def __init__(self, module: ir.Module, interest: int = ir.traits.ALL) -> None:
        super().__init__(module, interest)
        self.functions = module.functions
        """All of them, also while `run` has taken them out of the module."""
        self.sees_declarations = False
        self._made: dict[object, ir.Function] = {}
        self._added: set[ir.Function] = set()
        self._kind: object = None
        self._lower: Any = None

    def replace(self: _Self, kind: type[_Node], lower: Callable[[_Self, _Node], ir.Expr]) -> None:
        """Run with no subclass: each node of one class becomes what `lower` returns for it."""
        self._kind, self._lower = kind, lower
        self.run()

    def leave(self, node: ir.Expr) -> ir.Expr:
        return self._lower(self, node) if type(node) is self._kind else node

    def begin_function(self, function: ir.Function) -> bool:
        return ir.holds(function.body, self.interest)

    def block(self, body: list[ir.Stmt]) -> list[ir.Stmt]:
        out = self.out
        outer, pos = out.body, out.pos
        result: list[ir.Stmt] = []
        out.body = result
        for statement in body:
            traits = ir.traits.ALL
            if isinstance(statement, ir.Store):
                traits = statement.place.traits | statement.value.traits
            elif isinstance(statement, (ir.Bind, ir.Declare)) and not self.sees_declarations:
                traits = 0 if statement.value is None else statement.value.traits
            if traits & self.interest:
                out.pos = statement.pos
                self.statement(statement)
            else:
                result.append(statement)
        out.body, out.pos = outer, pos
        return result

    def run(self) -> None:
        module = self.module
        self.functions, module.functions = module.functions, []
        for override in module.overrides:
            if override.initializer is not None:
                value = self.expression(override.initializer)
                override.initializer = _inlined(self.out.body, value, {}) or value
                self.out.body = []
        early, module.functions = module.functions, self.functions
        super().run()
        module.functions[:0] = early

    def position_of(self, node: ir.Expr) -> int:
        """The node's own, or else its statement's."""
        return node.pos if node.pos >= 0 else self.out.pos

    def call(
        self,
        name: str,
        arguments: dict[str, ir.Expr],
        body: Body,
        pos: int = -1,
        variant: object = None,
    ) -> ir.Expr:
        """A call of a function that is made once for each name, argument types and `variant`.

        Outside any function, one that holds only lets is inlined.
        """
        values = list(arguments.values())
        key = (name, variant, *[value.type for value in values])
        function = self._made.get(key)
        if function is None:
            parameters = [ir.Parameter(each, value.type) for each, value in arguments.items()]
            function = self._made[key] = ir.Function(name, parameters)
            out = ir.Writer(function.body)
            result = body(out, *parameters)
            if result is not None:
                function.result = result.type
                out.return_(result)
            function.effects = ir.holds(function.body, ir.traits.EFFECT)
        if self.function is None and function.result is not ir.VOID:
            given: dict[ir.Expr, ir.Expr] = dict(zip(function.parameters, values, strict=True))
            if value := _inlined(function.body[:-1], function.body[-1].expressions()[0], given):
                return value
        if function not in self._added:
            self._added.add(function)
            self.module.functions.append(function)
        return ir.Call(function, values, pos)

    def polyfill(self, node: ir.Builtin, body: Body | None = None) -> ir.Expr:
        """What replaces a built-in: `body`, or its entry of `POLYFILLS`, rewritten in its turn."""
        write: Body = body or POLYFILLS[node.name]

        def rewritten(out: ir.Writer, *parameters: ir.Expr) -> ir.Expr:
            out.return_(write(out, *parameters))
            out.body[:] = self.block(out.body)
            return out.body.pop().expressions()[0]

        name = named_for(node.name, node.arguments[0].type)
        return self.call(name, named_arguments(node), rewritten, node.pos)


def apply_polyfills(module: ir.Module, names: Collection[str]) -> None:
    """Replace each built-in of these names, which are keys of `POLYFILLS`."""
    Lowering(module, ir.traits.BUILTIN).replace(
        ir.Builtin, lambda rewriter, node: rewriter.polyfill(node) if node.name in names else node
    )


def replace_statements(
    module: ir.Module, kind: type[_Statement], write: Callable[[ir.Writer, _Statement], None]
) -> None:
    """Each statement of one class becomes what `write` writes for it. Inner blocks come first."""
    for function in module.functions:
        for block in blocks_in(function.body):
            if kind in [type(statement) for statement in block]:
                out = ir.Writer([])
                for statement in block:
                    if type(statement) is kind:
                        out.pos = statement.pos
                        write(out, statement)
                    else:
                        out.body.append(statement)
                block[:] = out.body


def _inlined(body: list[ir.Stmt], result: ir.Expr, given: dict[ir.Expr, ir.Expr]) -> ir.Expr | None:
    """`result` with each let of `body` written out, or None if that holds anything else."""
    cloner = ir.Cloner()
    cloner.symbols.update(given)
    for statement in body:
        if not isinstance(statement, ir.Bind) or statement.let.precise:
            return None
        cloner.symbols[statement.let] = cloner.expression(statement.value)
    return cloner.expression(result)

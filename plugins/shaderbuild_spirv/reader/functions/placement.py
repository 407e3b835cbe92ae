"""Declare each local variable as late, and as deep, as its uses allow.

SPIR-V declares variables at the start of a function, and a value may be used wherever its block
dominates, which can be outside the scope of its let. Such a let becomes a variable too.

    x = 1.0; ...   ->   var x = 1.0; ...

A variable of the source stays outside loops, unless each round starts by storing all of it.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild_spirv.reader.binary import Fault

_LOCALS: Final = ir.traits.LET | ir.traits.LOCAL
_MAX_NESTING: Final = 255


def place_declarations(module: ir.Module, function: ir.Function, temporaries: set[ir.Expr]) -> None:
    scan = _Scan(function.body)
    escaped = [span for span in scan.spans.values() if span.has_escaped()]
    if escaped:
        replacements: dict[ir.Expr, ir.Expr] = {}
        for span in escaped:
            variable = _hoist(span)
            temporaries.add(variable)
            replacements[span.symbol] = ir.Load(variable)
        scan.insert()
        ir.substitute(module, replacements, function)
        scan = _Scan(function.body)
    for span in scan.spans.values():
        symbol = span.symbol
        if isinstance(symbol, ir.Variable) and span.home is None:
            _declare(symbol, span.scope, span.index, symbol in temporaries)
    scan.insert()


@final
class _Scope:
    """`index` is that of the statement in `parent` that holds `body`.

    `outermost_loop` is the scope and the index of the outermost loop around it.
    """

    def __init__(self, body: list[ir.Stmt], parent: _Scope | None, index: int, loops: bool) -> None:
        self.body = body
        self.parent = parent
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.index = index
        self.outermost_loop: tuple[_Scope, int] | None = None
        if parent is not None:
            self.outermost_loop = parent.outermost_loop or ((parent, index) if loops else None)
        self.additions: dict[int, list[ir.Stmt]] = {}

    def add(self, index: int, statement: ir.Stmt) -> None:
        self.additions.setdefault(index, []).append(statement)


@final
class _Span:
    """The innermost scope that holds all of a symbol's uses, and the first statement with one."""

    def __init__(self, symbol: ir.Symbol, scope: _Scope, index: int) -> None:
        self.symbol = symbol
        self.scope = scope
        self.index = index
        self.home: _Scope | None = None
        """With `home_index`, where it is already declared."""
        self.home_index = 0

    def include(self, other: _Scope) -> None:
        while self.scope is not other:
            if self.scope.depth >= other.depth:
                assert self.scope.parent is not None
                self.scope, self.index = self.scope.parent, self.scope.index
            else:
                assert other.parent is not None
                other = other.parent

    def has_escaped(self) -> bool:
        return self.home is not None and (
            self.home is not self.scope or self.index < self.home_index
        )


@final
class _Scan(ir.Mapper):
    def __init__(self, body: list[ir.Stmt]) -> None:
        self.spans: dict[ir.Expr, _Span] = {}
        self.scopes: list[_Scope] = []
        self.scope = _Scope(body, None, 0, False)
        self.index = 0
        self.block(self.scope)

    def expression(self, node: ir.Expr) -> ir.Expr:
        if node.traits & _LOCALS:
            if isinstance(node, ir.Symbol):
                self.note(node)
            else:
                node.map(self)
        return node

    def note(self, symbol: ir.Symbol) -> _Span:
        span = self.spans.get(symbol)
        if span is None:
            span = self.spans[symbol] = _Span(symbol, self.scope, self.index)
        elif span.scope is not self.scope:
            span.include(self.scope)
        return span

    def block(self, scope: _Scope) -> None:
        if scope.depth > _MAX_NESTING:
            raise Fault(f"statements nest more than {_MAX_NESTING} deep")
        self.scopes.append(scope)
        for index, statement in enumerate(scope.body):
            self.scope, self.index = scope, index
            if isinstance(statement, ir.Store):
                self.expression(statement.place)
                self.expression(statement.value)
            elif isinstance(statement, ir.Bind):
                self.expression(statement.value)
                span = self.note(statement.let)
                span.home, span.home_index = scope, index
            elif isinstance(statement, ir.Loop):
                self.loop(statement, scope, index)
            else:
                self.expressions(statement.expressions())
                for body in statement.blocks():
                    self.block(_Scope(body, scope, index, False))

    def loop(self, loop: ir.Loop, scope: _Scope, index: int) -> None:
        for statement in loop.setup:
            if isinstance(statement, ir.Declare):
                span = self.note(statement.variable)
                span.home, span.home_index = scope, index
        self.block(_Scope(loop.body, scope, index, True))
        continuing = _Scope(loop.continuing, scope, index, True)
        self.block(continuing)
        if loop.break_if is not None:
            self.scope, self.index = continuing, len(loop.continuing)
            self.expression(loop.break_if)

    def insert(self) -> None:
        for scope in self.scopes:
            if scope.additions:
                old, body = scope.body.copy(), scope.body
                body.clear()
                for index in range(len(old) + 1):
                    if index in scope.additions:
                        body.extend(scope.additions[index])
                    if index < len(old):
                        body.append(old[index])


def _hoist(span: _Span) -> ir.Variable:
    let, home = span.symbol, span.home
    assert home is not None
    bind = home.body[span.home_index]
    assert isinstance(bind, ir.Bind)
    variable = ir.Variable(let.name, "function", let.type, "read_write", let.pos)
    variable.relaxed, variable.precise = let.relaxed, let.precise
    if bind.value.traits & ir.traits.EFFECT:
        bind.let = ir.Let("result", let.type, let.pos)
        home.add(span.home_index + 1, ir.Store(variable, bind.let, bind.pos))
    else:
        home.body[span.home_index] = ir.Store(variable, bind.value, bind.pos)
    return variable


def _declare(variable: ir.Variable, scope: _Scope, index: int, is_temporary: bool) -> None:
    first = scope.body[index] if index < len(scope.body) else None
    if isinstance(first, ir.Store) and first.place is variable:
        if variable not in ir.nodes_of(first.value, ir.traits.LOCAL):
            scope.body[index] = ir.Declare(variable, first.value, first.pos)
            return
    if scope.outermost_loop is not None and not is_temporary:
        scope, index = scope.outermost_loop
    if 0 < index < len(scope.body) and isinstance(scope.body[index], ir.Loop):
        index -= 1  # The statement just ahead of a loop may be its counter's.
    scope.add(index, ir.Declare(variable, None, variable.pos))

"""Look through IR without changing it."""

from __future__ import annotations

from typing import final

from shaderbuild.ir import traits
from shaderbuild.ir.expressions import Expr, Mapper
from shaderbuild.ir.module import Module
from shaderbuild.ir.statements import (
    Bind,
    Block,
    Declare,
    Evaluate,
    If,
    Loop,
    Return,
    Stmt,
    Store,
    Switch,
)


def statements_in(body: list[Stmt]) -> list[Stmt]:
    """Every statement of a block and of the blocks inside it, each before its own contents."""
    found: list[Stmt] = []
    _gather(body, found)
    return found


def _gather(body: list[Stmt], found: list[Stmt]) -> None:
    for statement in body:
        found.append(statement)
        if isinstance(statement, If):
            for branch in statement.branches:
                _gather(branch.body, found)
            _gather(statement.otherwise, found)
        elif not isinstance(statement, Bind) and not isinstance(statement, Store):
            for block in statement.blocks():
                _gather(block, found)


@final
class _Finder(Mapper):
    def __init__(self, interest: int) -> None:
        self.interest = interest
        self.found: list[Expr] = []

    def expression(self, node: Expr) -> Expr:
        if node.traits & self.interest:
            node.map(self)
            self.found.append(node)
        return node


def nodes_of(root: Expr, interest: int = traits.ALL) -> list[Expr]:
    """The nodes of one tree that have a trait of `interest`, operands first."""
    finder = _Finder(interest)
    finder.expression(root)
    return finder.found


def nodes_in(body: list[Stmt], interest: int = traits.ALL) -> list[Expr]:
    """`nodes_of` every expression in a block. A symbol is listed once for each use."""
    if not holds(body, interest):
        return []
    finder = _Finder(interest)
    for statement in statements_in(body):
        if isinstance(statement, Bind):
            finder.expression(statement.value)
        elif isinstance(statement, Store):
            finder.expression(statement.place)
            finder.expression(statement.value)
        else:
            finder.expressions(statement.expressions())
    return finder.found


def traits_in(body: list[Stmt]) -> int:
    """The union of the traits of every expression in a block."""
    return _traits_until(body, 0)


def holds(body: list[Stmt], interest: int) -> bool:
    """Whether any expression in a block has one of these traits."""
    return _traits_until(body, interest) & interest != 0


def _traits_until(body: list[Stmt], enough: int) -> int:
    """Most transforms begin with this walk, so it builds no lists."""
    bits = 0
    for statement in body:
        if isinstance(statement, Bind):
            bits |= statement.value.traits
        elif isinstance(statement, Store):
            bits |= statement.place.traits | statement.value.traits
        elif isinstance(statement, (Declare, Return, Evaluate)):
            value = statement.value
            if value is not None:
                bits |= value.traits
        elif isinstance(statement, If):
            for branch in statement.branches:
                bits |= branch.condition.traits | _traits_until(branch.body, enough)
            bits |= _traits_until(statement.otherwise, enough)
        elif isinstance(statement, Loop):
            bits |= _traits_of(statement.condition) | _traits_of(statement.break_if)
            bits |= _traits_until(statement.setup, enough) | _traits_until(statement.body, enough)
            bits |= _traits_until(statement.continuing, enough)
        elif isinstance(statement, Switch):
            bits |= statement.selector.traits
            for case in statement.cases:
                bits |= _traits_until(case.body, enough)
        elif isinstance(statement, Block):
            bits |= _traits_until(statement.body, enough)
        if bits & enough:
            break
    return bits


def _traits_of(node: Expr | None) -> int:
    return 0 if node is None else node.traits


def module_traits(module: Module) -> int:
    """The union of the traits of all expressions, global variables and signatures."""
    bits = 0
    for variable in module.variables:
        bits |= variable.traits
        if variable.initializer is not None:
            bits |= variable.initializer.traits
    for function in module.functions:
        bits |= traits_in(function.body) | function.result.traits
        for parameter in function.parameters:
            bits |= parameter.traits
    return bits

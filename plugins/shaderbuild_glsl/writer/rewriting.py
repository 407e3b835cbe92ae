"""What this back end's transforms are made of."""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import Lowering
from shaderbuild_glsl.writer.target import Target


class Pass(Lowering):
    def __init__(self, target: Target, interest: int) -> None:
        super().__init__(target.module, interest)
        self.target = target

    def require(self, feature: str, node: ir.Expr) -> None:
        pos = self.position_of(node)
        if pos < 0 and not self.target.can(feature):
            pos = self.target.first_use(self.function, self.functions)
        self.target.require(feature, pos)


class PartwiseCopies(Pass):
    """Loads and stores, part by part, each place that `is_whole` picks."""

    def is_whole(self, place: ir.Expr) -> bool:
        raise NotImplementedError

    def part(self, whole: ir.Expr, index: int) -> ir.Expr:
        return ir.part(whole, index)

    def _load(self, place: ir.Expr) -> ir.Expr:
        if not self.is_whole(place):
            return ir.Load(place, place.pos)
        type = ir.store_of(place.type)
        return ir.Construct(
            type, [self._load(self.part(place, i)) for i in range(ir.count_of(type))]
        )

    def _store(self, place: ir.Expr, value: ir.Expr) -> None:
        if not self.is_whole(place):
            self.out.store(place, value)
            return
        for index in range(ir.count_of(value.type)):
            self._store(self.part(place, index), ir.part(value, index))

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Load) and self.is_whole(node.place):
            return self._load(self.out.keep(node.place))
        return node

    def statement(self, statement: ir.Stmt) -> None:
        self.descend(statement)
        if isinstance(statement, ir.Store) and self.is_whole(statement.place):
            self.out.body.pop()
            self._store(self.out.keep(statement.place), self.out.keep(statement.value, "block"))


def call(name: str, type: ir.Type, arguments: list[ir.Expr], own: int = 0) -> ir.Expr:
    """A call of GLSL's function `name`."""
    return ir.Intrinsic(name, type, arguments, own)


def choose(condition: ir.Expr, then: ir.Expr, otherwise: ir.Expr) -> ir.Expr:
    return ir.Intrinsic("?:", then.type, [condition, then, otherwise])


def at_start(target: Target, out: ir.Writer) -> None:
    """Run some statements ahead of all else in `main`."""
    target.main().body[:0] = out.body


def at_end(target: Target) -> ir.Writer:
    """Where to write what must run last. After `interface_variables`, `main` has no `return`."""
    return ir.Writer(target.main().body, target.main().pos)

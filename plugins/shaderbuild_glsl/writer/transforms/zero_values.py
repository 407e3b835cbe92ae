"""Zero large arrays in loops, since GLSL's only other way is to list every element.

    var a: array<f32, 99>;   ->   float a[99];  for (uint i = 0u; i < 99u; i++) { a[i] = 0.0; }

A global is zeroed at the start of `main`. Where arrays are no values, every array counts as large.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import copy_by_parts
from shaderbuild_glsl.writer.rewriting import Pass, at_start
from shaderbuild_glsl.writer.target import Target

_MAX_LISTED: Final = 16


def run(module: ir.Module, target: Target) -> None:
    rewriter, out = _Zeros(target), ir.Writer([])
    for variable in module.variables:
        if variable.initializer is not None and rewriter.is_large(variable.initializer):
            variable.initializer, out.pos = None, variable.pos
            rewriter.fill(out, variable)
    rewriter.run()
    at_start(target, out)


@final
class _Zeros(Pass):
    def __init__(self, target: Target) -> None:
        super().__init__(target, ir.traits.ZERO)
        self.limit = _MAX_LISTED if target.has("array_values") else 0
        self.counts: dict[ir.Type, int] = {}

    def begin_function(self, function: ir.Function) -> bool:
        wanted = ir.traits.ZERO | ir.traits.AGGREGATE
        return ir.traits_in(function.body) & wanted == wanted

    def _elements(self, type: ir.Type) -> int:
        """How many array elements a constructor would list."""
        if not type.traits & ir.traits.AGGREGATE:
            return 0
        if type not in self.counts:
            if isinstance(type, ir.Array):
                count = (type.count or _MAX_LISTED + 1) * max(self._elements(type.element), 1)
            else:
                parts = [ir.part_of(type, index) for index in range(ir.count_of(type))]
                count = sum([self._elements(part) or int(self.limit > 0) for part in parts])
            self.counts[type] = count
        return self.counts[type]

    def is_large(self, value: ir.Expr | None) -> bool:
        return isinstance(value, ir.Zero) and self._elements(value.type) > self.limit

    def fill(self, out: ir.Writer, place: ir.Expr) -> None:
        copy_by_parts(out, place, ir.Zero(ir.store_of(place.type)), self.is_large)

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if not self.is_large(node):
            return None
        zeros = self.out.var("zeros", node.type)
        self.fill(self.out, zeros)
        return ir.Load(zeros)

    def statement(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Declare) and self.is_large(statement.value):
            statement.value = None
            self.out.add(statement)
            self.fill(self.out, statement.variable)
        elif isinstance(statement, ir.Store) and self.is_large(statement.value):
            self.fill(self.out, self.out.keep(self.expression(statement.place)))
        else:
            self.descend(statement)

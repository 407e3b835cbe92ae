"""Copy an array whose length is a kept override element by element. GLSL cannot assign one.

let b = a;   ->   float b[N];  for (uint i = 0u; i < uint(N); i++) { b[i] = a[i]; }
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_glsl.writer.rewriting import Pass
from shaderbuild_glsl.writer.target import Target, target_of


def run(module: ir.Module, context: Context) -> None:
    if any(override.is_length() for override in module.overrides):
        _Copies(target_of(module, context)).run()


def _is_open(type: ir.Type) -> bool:
    if isinstance(type, ir.Array):
        return type.length is not None or _is_open(type.element)
    return isinstance(type, ir.Struct) and any(_is_open(each.type) for each in type.members)


def _part(whole: ir.Expr, index: ir.Expr | int) -> ir.Expr:
    if isinstance(whole, ir.Load):
        return ir.Load(_part(whole.place, index))
    if isinstance(whole, ir.Construct) and isinstance(index, int):
        return whole.arguments[index]
    return ir.part(whole, index) if isinstance(index, int) else ir.Index(whole, index)


@final
class _Copies(Pass):
    def __init__(self, target: Target) -> None:
        super().__init__(target, ir.traits.AGGREGATE)
        self.variables: dict[ir.Expr, ir.Expr] = {}

    def begin_function(self, function: ir.Function) -> bool:
        if _is_open(function.result):
            message = "GLSL cannot return an array whose length is a constant with no value yet"
            raise self.module.error(message, function.pos)
        return True

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Construct) and _is_open(node.type):
            made = self.out.var("parts", node.type)
            self._copy(self.out, made, node)
            return ir.Load(made)
        return self.variables.get(node, node)

    def statement(self, statement: ir.Stmt) -> None:
        self.descend(statement)
        out = self.out
        if isinstance(statement, ir.Bind) and _needs_loop(statement.value):
            out.body.pop()
            made = out.var(statement.let.name, statement.let.type)
            self.variables[statement.let] = ir.Load(made)
            self._copy(out, made, statement.value)
        elif isinstance(statement, ir.Store) and _needs_loop(statement.value):
            out.body.pop()
            self._copy(out, out.keep(statement.place), statement.value)
        elif isinstance(statement, ir.Declare) and statement.value is not None:
            if _needs_loop(statement.value):
                value, statement.value = statement.value, None
                self._copy(out, statement.variable, value)

    def _copy(self, out: ir.Writer, place: ir.Expr, value: ir.Expr) -> None:
        type = value.type
        if not _needs_loop(value):
            out.store(place, value)
        elif isinstance(type, ir.Array) and not isinstance(value, ir.Construct):
            end = ir.u32(type.count) if type.length is None else ir.convert(type.length, ir.U32)
            index, body = out.for_range(0, end)
            self._copy(body, ir.Index(place, index), _part(value, index))
        else:
            for number in range(ir.count_of(type)):
                self._copy(out, ir.part(place, number), _part(value, number))


def _needs_loop(value: ir.Expr) -> bool:
    """`glsl_zero_values` fills with zeros."""
    return _is_open(value.type) and not isinstance(value, ir.Zero)

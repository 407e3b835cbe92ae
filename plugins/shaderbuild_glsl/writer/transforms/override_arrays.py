"""Copy an array whose length is a kept override element by element. GLSL cannot assign one.

let b = a;   ->   float b[N];  for (uint i = 0u; i < uint(N); i++) { b[i] = a[i]; }
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import copy_by_parts
from shaderbuild_glsl.writer.rewriting import ElementwiseCopies
from shaderbuild_glsl.writer.target import Target


def run(module: ir.Module, target: Target) -> None:
    if any(override.is_length() for override in module.overrides):
        _Copies(target, ir.traits.AGGREGATE, _needs_loop).run()


def _is_open(type: ir.Type) -> bool:
    if isinstance(type, ir.Array):
        return type.length is not None or _is_open(type.element)
    return isinstance(type, ir.Struct) and any(_is_open(each.type) for each in type.members)


@final
class _Copies(ElementwiseCopies):
    def begin_function(self, function: ir.Function) -> bool:
        if _is_open(function.result):
            message = "GLSL cannot return an array whose length is a constant with no value yet"
            raise self.module.error(message, function.pos)
        return True

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Construct) and _is_open(node.type):
            made = self.out.var("parts", node.type)
            copy_by_parts(self.out, made, node, _needs_loop)
            return ir.Load(made)
        return super().leave(node)


def _needs_loop(value: ir.Expr) -> bool:
    """`glsl_zero_values` fills with zeros."""
    return _is_open(value.type) and not isinstance(value, ir.Zero)

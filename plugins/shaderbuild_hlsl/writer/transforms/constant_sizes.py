"""Make the sizes that depend on kept overrides into what DXC can evaluate.

A workgroup's size and an array's length must be constant there, and only operators are.

    max(n, 3u)   ->   n > 3u ? n : 3u

`min`, `clamp` and `abs` go the same way. A size that needs any other built-in is refused, and so is
one that needs a float override: DXC takes no float variable as a constant.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    if not module.overrides:
        return
    sizes, entry = _Sizes(module), module.entry_points[0]
    entry.workgroup_size = sizes.expressions(entry.workgroup_size)
    if entry.subgroup_size is not None:
        entry.subgroup_size = sizes.expression(entry.subgroup_size)
    for variable in module.variables:
        if isinstance(variable.store, ir.Array) and variable.store.length is not None:
            sizes.expression(variable.store.length)
    for override in reversed(module.overrides):
        if override in sizes.needed and override.initializer is not None:
            override.initializer = sizes.expression(override.initializer)


def _extreme(op: str, a: ir.Expr, b: ir.Expr) -> ir.Expr:
    return ir.builtin("select", b, a, ir.binary(op, a, b))


@final
class _Sizes(ir.Rewriter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module)
        self.needed: set[ir.Expr] = set()

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Override):
            if ir.scalar_of(node.type).is_float:
                raise self._refusal(f"the float override '{node.name}'", node)
            self.needed.add(node)
        if node.type.width != 1:
            raise self._refusal(f"a {node.type.name}", node)
        if isinstance(node, ir.Bitcast):
            if ir.scalar_of(node.type).is_float or ir.scalar_of(node.operand.type).is_float:
                raise self._refusal("the bits of a float", node)
            return ir.convert(node.operand, ir.scalar_of(node.type))
        if not isinstance(node, ir.Builtin) or node.name == "select":
            return node
        first = node.arguments[0]
        if node.name == "min" or node.name == "max":
            return _extreme("<" if node.name == "min" else ">", first, node.arguments[1])
        if node.name == "clamp":
            return _extreme("<", _extreme(">", first, node.arguments[1]), node.arguments[2])
        if node.name == "abs":
            negated = ir.binary("-", 0, first)
            return ir.builtin("select", first, negated, ir.binary("<", first, 0))
        raise self._refusal(f"'{node.name}'", node)

    def _refusal(self, what: str, node: ir.Expr) -> Exception:
        message = f"HLSL cannot compute a size with {what}, so its overrides cannot be kept"
        return self.module.error(message + "; give them values", node.pos)

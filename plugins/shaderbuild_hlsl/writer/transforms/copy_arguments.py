"""Copy an array or a struct before it is passed to a function that may write to the original.

DXC's DXIL path passes one by reference if the callee leaves the parameter alone. A write to the
variable, by its name or through another parameter, then shows in the parameter.

    f(table)   ->   let table_copy = table;  f(table_copy)

A function with no effects writes nothing. One can reach a local variable only through a pointer.
"""

from __future__ import annotations

from typing import final

from shaderbuild import ir
from shaderbuild.lowering import Lowering
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    for function in module.functions:
        if function.effects and any(_is_aggregate(each) for each in function.parameters):
            _Copies(module, ir.traits.EFFECT).run()
            return


def _is_aggregate(node: ir.Expr) -> bool:
    return isinstance(node.type, ir.Array) or isinstance(node.type, ir.Struct)


@final
class _Copies(Lowering):
    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if not isinstance(node, ir.Call):
            return node
        pointed = [ir.root_of(each) for each in node.arguments if isinstance(each.type, ir.Pointer)]
        arguments = node.arguments.copy()
        for index, argument in enumerate(arguments):
            source = ir.root_of(argument)
            if _is_aggregate(argument) and isinstance(source, ir.Call):
                # Its result may be a copy of a variable.
                arguments[index] = self.out.let(source.function.name + "_result", argument)
            elif _is_aggregate(argument) and isinstance(source, ir.Load):
                root, type = ir.root_of(source.place), source.place.type
                assert isinstance(root, ir.Symbol) and isinstance(type, ir.Pointer)
                if type.writable and (type.space != "function" or root in pointed):
                    arguments[index] = self.out.let(root.name + "_copy", argument)
        return ir.Call(node.function, arguments, node.pos)

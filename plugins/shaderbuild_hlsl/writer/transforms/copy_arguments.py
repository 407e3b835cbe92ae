"""Copy an array or a struct before it is passed to a function that may write to the original.

DXC's DXIL path passes one by reference if the callee leaves the parameter alone. A write to the
variable, by its name or through another parameter, then shows in the parameter.

    f(table)   ->   let table_copy = table;  f(table_copy)

A function with no effects writes nothing. One can reach a local variable only through a pointer.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.lowering import Lowering
from shaderbuild.plugin import Context


def run(module: ir.Module, context: Context) -> None:
    parameters = [each for f in module.functions if f.effects for each in f.parameters]
    if any(each.type.traits & ir.traits.AGGREGATE for each in parameters):
        Lowering(module, ir.traits.EFFECT).replace(ir.Call, _with_copies)


def _with_copies(rewriter: Lowering, node: ir.Call) -> ir.Expr:
    pointed = [ir.root_of(each) for each in node.arguments if isinstance(each.type, ir.Pointer)]
    arguments = node.arguments.copy()
    for index, argument in enumerate(arguments):
        if not argument.type.traits & ir.traits.AGGREGATE:
            continue
        source = ir.root_of(argument)
        if isinstance(source, ir.Call):
            # Its result may be a copy of a variable.
            arguments[index] = rewriter.out.let(source.function.name + "_result", argument)
        elif isinstance(source, ir.Load):
            root, type = ir.root_of(source.place), source.place.type
            assert isinstance(root, ir.Symbol) and isinstance(type, ir.Pointer)
            if type.writable and (type.space != "function" or root in pointed):
                arguments[index] = rewriter.out.let(root.name + "_copy", argument)
    return ir.Call(node.function, arguments, node.pos)

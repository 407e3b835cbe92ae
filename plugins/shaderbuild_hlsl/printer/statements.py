"""Print functions and their statements."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild_hlsl.printer.expressions import Expressions, is_matrix_product
from shaderbuild_hlsl.printer.lines import Lines
from shaderbuild_hlsl.printer.types import Types
from shaderbuild_hlsl.spellings import ON_SPIRV

_STEP: Final = "    "
_COMPOUND: Final = frozenset(["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"])


@final
class Statements:
    def __init__(self, namer: ir.Namer, types: Types, expressions: Expressions, out: Lines) -> None:
        self._namer = namer
        self._types = types
        self._expressions = expressions
        self._out = out

    def function(self, function: ir.Function) -> None:
        result = self._types.result(function.result)
        self._namer.open_scope()
        parameters = ", ".join([self._parameter(each) for each in function.parameters])
        name = self._namer.name(function, function.name)
        self._out.add(f"{result} {name}({parameters}) {{", function.pos)
        self._block(function.body, _STEP)
        self._namer.close_scope()
        self._out.add("}")
        self._out.blank()

    def _parameter(self, parameter: ir.Parameter) -> str:
        type = parameter.type
        if isinstance(type, ir.Pointer):
            return "inout " + self._declaration(parameter, type.store)
        return self._declaration(parameter, type)

    def _declaration(self, symbol: ir.Symbol, type: ir.Type) -> str:
        text = self._types.declaration(type, self._namer.name(symbol, symbol.name))
        return "precise " + text if symbol.precise else text

    def _block(self, body: list[ir.Stmt], indent: str) -> None:
        out = self._out
        self._namer.open_scope()
        for statement in body:
            if isinstance(statement, ir.If):
                self._if(statement, indent)
            elif isinstance(statement, ir.Loop):
                self._loop(statement, indent)
            elif isinstance(statement, ir.Switch):
                self._switch(statement, indent)
            elif isinstance(statement, ir.Block):
                out.add(indent + "{")
                self._block(statement.body, indent + _STEP)
                out.add(indent + "}")
            else:
                out.add(f"{indent}{self._simple(statement)};", statement.pos)
        self._namer.close_scope()

    def _simple(self, statement: ir.Stmt) -> str:
        expressions = self._expressions
        if isinstance(statement, ir.Bind):
            value = expressions.text(statement.value)
            # In the initializer list of a `const`, DXC's DXIL path replaces a variable by its own
            # initializer, whatever was stored in it since.
            is_list = value.startswith("{") and not isinstance(statement.value, ir.Constant)
            declaration = self._declaration(statement.let, statement.let.type)
            return f"{'' if is_list else 'const '}{declaration} = {value}"
        if isinstance(statement, ir.Store):
            return self._store(statement)
        if isinstance(statement, ir.Declare):
            first = "" if statement.value is None else " = " + expressions.text(statement.value)
            return self._declaration(statement.variable, statement.variable.store) + first
        if isinstance(statement, ir.Evaluate):
            return expressions.text(statement.value)
        if isinstance(statement, ir.Return):
            result = statement.value
            return "return" if result is None else "return " + expressions.text(result)
        if isinstance(statement, ir.Break):
            return "break"
        return "continue" if isinstance(statement, ir.Continue) else "discard"

    def _store(self, store: ir.Store) -> str:
        expressions = self._expressions
        place, value = expressions.text(store.place), store.value
        if isinstance(value, ir.Binary) and _may_be_compound(store.place, value):
            left, right, op = value.left, value.right, value.op
            scalar = ir.scalar_of(value.type)
            if isinstance(left, ir.Load) and left.type is value.type and scalar is not ir.BOOL:
                if left.place is store.place or expressions.text(left) == place:
                    if isinstance(right, ir.Constant) and right.value == 1 and not right.name:
                        if scalar.is_integer and (op == "+" or op == "-"):
                            return place + op + op
                    return f"{place} {op}= {expressions.text(right)}"
        return f"{place} = {expressions.text(value)}"

    def _if(self, statement: ir.If, indent: str) -> None:
        out, opening = self._out, "if"
        first = statement.branches[0]
        if isinstance(first.condition, ir.Intrinsic) and first.condition.name == ON_SPIRV:
            out.add(ON_SPIRV)
            self._block(first.body, indent)
            out.add("#else")
            self._block(statement.otherwise, indent)
            out.add("#endif")
            return
        for branch in statement.branches:
            origin = statement.pos if branch is first else branch.condition.pos
            out.add(f"{indent}{opening} ({self._expressions.text(branch.condition)}) {{", origin)
            self._block(branch.body, indent + _STEP)
            opening = "} else if"
        if statement.otherwise:
            out.add(indent + "} else {")
            self._block(statement.otherwise, indent + _STEP)
        out.add(indent + "}")

    def _loop(self, loop: ir.Loop, indent: str) -> None:
        if loop.break_if is not None or len(loop.setup) > 1:
            raise TypeError("a loop was not lowered to a `for` or a `while`")
        # Before HLSL 2021, a `for` declares its counter in the block around it.
        has_scope = self._expressions.version >= 2021
        if has_scope:
            self._namer.open_scope()
        setup = "".join([self._simple(each) for each in loop.setup])
        condition = "" if loop.condition is None else self._expressions.text(loop.condition)
        if setup or loop.continuing:
            update = ", ".join([self._simple(each) for each in loop.continuing])
            rest = f"{' ' + condition if condition else ''};{' ' + update if update else ''}"
            self._out.add(f"{indent}for ({setup};{rest}) {{", loop.pos)
        else:
            self._out.add(f"{indent}while ({condition or 'true'}) {{", loop.pos)
        self._block(loop.body, indent + _STEP)
        if has_scope:
            self._namer.close_scope()
        self._out.add(indent + "}")

    def _switch(self, switch: ir.Switch, indent: str) -> None:
        out, inner, type = self._out, indent + _STEP, switch.selector.type
        out.add(f"{indent}switch ({self._expressions.typed(switch.selector)}) {{", switch.pos)
        for case in switch.cases:
            values = [self._expressions.text(ir.Constant(type, each)) for each in case.values]
            labels = ["default:"] if case.is_default else [f"case {each}:" for each in values]
            for label in labels[:-1]:
                out.add(inner + label)
            out.add(f"{inner}{labels[-1]} {{")
            self._block(case.body, inner + _STEP)
            if not case.body or not isinstance(case.body[-1], ir.Break | ir.Continue | ir.Return):
                out.add(f"{inner}{_STEP}break;")
            out.add(inner + "}")
        out.add(indent + "}")


def _may_be_compound(place: ir.Expr, value: ir.Binary) -> bool:
    """Without optimisation, DXC's DXIL for `m[1].y += x` can use the element before its load."""
    if isinstance(place, ir.Swizzle) and isinstance(place.base, ir.Index):
        if isinstance(ir.store_of(place.base.base.type), ir.Matrix):
            return False
    return value.op in _COMPOUND and not is_matrix_product(value)

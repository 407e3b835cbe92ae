"""Functions and their statements as lines."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild_glsl.printing.expressions import Expressions
from shaderbuild_glsl.printing.spelling import Speller
from shaderbuild_glsl.words import wish_for

_INDENT: Final = "    "
_COMPOUND: Final = frozenset(["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"])


def precision_of(speller: Speller, symbol: ir.Symbol) -> str:
    """The qualifiers for a symbol's precision marks, each followed by a space."""
    target, text = speller.target, ""
    if symbol.precise:
        target.require("precise", speller.pos)
        text = "precise "
    if symbol.relaxed and (target.es or target.vulkan):
        scalar = ir.innermost(ir.store_of(symbol.type)).scalar
        if scalar is not None and scalar.size == 4 and scalar is not ir.BOOL:
            text += "mediump "
            target.has_mediump = True
    return text


@final
class Functions:
    """`origins` holds the source position of each of `lines`."""

    def __init__(self, expressions: Expressions) -> None:
        self.expressions = expressions
        self.speller = expressions.speller
        self.target = expressions.target
        self.lines: list[str] = []
        self.origins: list[int] = []
        self._returned = False

    def function(self, function: ir.Function) -> None:
        speller, namer = self.speller, self.target.namer
        speller.pos = function.pos
        result = speller.type(function.result)
        namer.open_scope()
        parameters = ", ".join([self._parameter(each) for each in function.parameters])
        self._line("", -1)
        if function in self.target.fragment_only:
            self._line("#ifdef FRAGMENT_STAGE", -1)
        self._line(f"{result} {self.target.names[function]}({parameters}) {{", function.pos)
        self._returned = False
        for statement in function.body:
            self._statement(statement, _INDENT)
        if function.result is not ir.VOID and not self._returned:
            # GLSL wants a `return` even in a function that never ends.
            self._line(f"{_INDENT}return {speller.zero(function.result)};", -1)
        self._line("}", -1)
        if function in self.target.fragment_only:
            self._line("#endif", -1)
        namer.close_scope()

    def _line(self, text: str, pos: int) -> None:
        self.lines.append(text)
        self.origins.append(pos)

    def _parameter(self, parameter: ir.Parameter) -> str:
        type = parameter.type
        if isinstance(type, ir.Pointer):
            if isinstance(type.store, ir.Array):
                self.target.require("array_outputs", self.speller.pos)
            inout = "" if isinstance(type.store, ir.Opaque) else "inout "
            return inout + self._declarator(parameter, type.store)
        precision = "highp " if self.target.es and type.traits & ir.traits.HANDLE else ""
        return precision + self._declarator(parameter, type)

    def _declarator(self, symbol: ir.Symbol, type: ir.Type) -> str:
        if type.traits & ir.traits.AGGREGATE:
            self.speller.type(ir.innermost(type))  # A struct takes its name ahead of a local.
        name = self.target.names[symbol] = self.target.namer.fresh(wish_for(symbol.name))
        text = self.speller.declarator(type, name)
        if symbol.relaxed or symbol.precise:
            return precision_of(self.speller, symbol) + text
        return text

    def _block(self, body: list[ir.Stmt], indent: str) -> None:
        self.target.namer.open_scope()
        indent += _INDENT
        for statement in body:
            self._statement(statement, indent)
        self.target.namer.close_scope()

    def _statement(self, statement: ir.Stmt, indent: str) -> None:
        pos = statement.pos
        if pos >= 0:
            self.speller.pos = pos
        if isinstance(statement, ir.If):
            self._if(statement, indent)
        elif isinstance(statement, ir.Loop):
            self._loop(statement, indent)
        elif isinstance(statement, ir.Switch):
            self._switch(statement, indent)
        elif isinstance(statement, ir.Block):
            self._line(indent + "{", pos)
            self._block(statement.body, indent)
            self._line(indent + "}", -1)
        elif not isinstance(statement, ir.Evaluate) or statement.value.traits & ir.traits.EFFECT:
            self._line(f"{indent}{self._simple(statement)};", pos)

    def _simple(self, statement: ir.Stmt) -> str:
        expressions = self.expressions
        if isinstance(statement, ir.Bind):
            value = expressions.text(statement.value)
            return f"{self._declarator(statement.let, statement.let.type)} = {value}"
        if isinstance(statement, ir.Store):
            return self._store(statement)
        if isinstance(statement, ir.Declare):
            first = "" if statement.value is None else " = " + expressions.text(statement.value)
            return self._declarator(statement.variable, statement.variable.store) + first
        if isinstance(statement, ir.Evaluate):
            value = expressions.text(statement.value)
            is_keyword = isinstance(statement.value, ir.Intrinsic) and value.endswith(";()")
            return value[:-3] if is_keyword else value
        if isinstance(statement, ir.Return):
            self._returned = True
            if statement.value is None:
                return "return"
            return "return " + expressions.text(statement.value)
        if isinstance(statement, ir.Break):
            return "break"
        return "continue" if isinstance(statement, ir.Continue) else "discard"

    def _store(self, store: ir.Store) -> str:
        expressions, value = self.expressions, store.value
        place = expressions.text(store.place)
        if isinstance(value, ir.Binary) and isinstance(value.left, ir.Load):
            if value.op in _COMPOUND and value.type.scalar is not ir.BOOL:
                if expressions.text(value.left) == place:
                    return self._compound(place, value)
        return f"{place} = {expressions.text(value)}"

    def _compound(self, place: str, value: ir.Binary) -> str:
        op, right = value.op, self.expressions.text(value.right)
        if op == "+" or op == "-":
            if right == "1" or right == "1u":
                return place + op + op
        elif op not in "*/%":
            self.target.require("bit_operators", self.speller.pos)
        return f"{place} {op}= {right}"

    def _if(self, statement: ir.If, indent: str) -> None:
        opening, pos = "if", statement.pos
        for branch in statement.branches:
            self._line(f"{indent}{opening} ({self.expressions.text(branch.condition)}) {{", pos)
            self._block(branch.body, indent)
            opening, pos = "} else if", -1
        if statement.otherwise:
            self._line(indent + "} else {", -1)
            self._block(statement.otherwise, indent)
        self._line(indent + "}", -1)

    def _loop(self, loop: ir.Loop, indent: str) -> None:
        self.target.namer.open_scope()
        setup = self._simple(loop.setup[0]) if loop.setup else ""
        condition = "" if loop.condition is None else self.expressions.text(loop.condition)
        if setup or loop.continuing:
            update = ", ".join([self._simple(each) for each in loop.continuing])
            head = f"for ({setup}; {condition}; {update})".replace("; ;", ";;")
        else:
            head = f"while ({condition or 'true'})"
        self._line(f"{indent}{head} {{", loop.pos)
        self._block(loop.body, indent)
        self._line(indent + "}", -1)
        self.target.namer.close_scope()

    def _switch(self, switch: ir.Switch, indent: str) -> None:
        self._line(f"{indent}switch ({self.expressions.text(switch.selector)}) {{", switch.pos)
        inner, type = indent + _INDENT, switch.selector.type
        for case in switch.cases:
            labels = [f"case {self.speller.constant(type, value)}:" for value in case.values]
            if case.is_default:
                labels.append("default:")
            for label in labels[:-1]:
                self._line(inner + label, -1)
            self._line(f"{inner}{labels[-1]} {{", -1)
            self._block(case.body, inner)
            if not case.body or not isinstance(case.body[-1], (ir.Break, ir.Continue, ir.Return)):
                self._line(f"{inner}{_INDENT}break;", -1)
            self._line(inner + "}", -1)
        self._line(indent + "}", -1)

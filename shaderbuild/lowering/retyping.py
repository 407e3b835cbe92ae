"""Replace array types throughout a module, inside other types too."""

from __future__ import annotations

from collections.abc import Callable

from mypy_extensions import mypyc_attr

from shaderbuild import ir


@mypyc_attr(allow_interpreted_subclasses=True)
class Retyping(ir.Rewriter):
    """`remake` is given each array and its new element type, and returns the new array type."""

    def __init__(self, module: ir.Module, remake: Callable[[ir.Array, ir.Type], ir.Type]) -> None:
        super().__init__(module, ir.traits.AGGREGATE | ir.traits.SYMBOLS | ir.traits.CALL)
        self.remake = remake
        self.types: dict[ir.Type, ir.Type] = {}
        self.symbols: dict[ir.Expr, ir.Expr] = {}

    def run(self) -> None:
        self.module.variables = [self.variable(each) for each in self.module.variables]
        super().run()

    def type(self, type: ir.Type) -> ir.Type:
        made = self.types.get(type)
        if made is None:
            made = self.types[type] = self._remade(type)
        return made

    def _remade(self, type: ir.Type) -> ir.Type:
        if isinstance(type, ir.Pointer):
            return ir.pointer(type.space, self.type(type.store), type.access)
        if isinstance(type, ir.Array):
            return self.remake(type, self.type(type.element))
        if isinstance(type, ir.Struct) and any(
            self.type(m.type) is not m.type for m in type.members
        ):
            return ir.Struct(type.name, [self.member(each) for each in type.members], type.pos)
        return type

    def member(self, old: ir.Member) -> ir.Member:
        type = self.type(old.type)
        return old.remade(type, old.size if type is old.type else -1, old.align)

    def variable(self, old: ir.Variable) -> ir.Variable:
        if self.type(old.store) is old.store:
            return old
        made = self.symbols[old] = old.remade(old.space, self.type(old.store), old.access)
        return made

    def begin_function(self, function: ir.Function) -> bool:
        function.result = self.type(function.result)
        for index, old in enumerate(function.parameters):
            if self.type(old.type) is not old.type:
                made = ir.Parameter(old.name, self.type(old.type), old.io, old.pos)
                function.parameters[index] = self.symbols[old] = made
        return True

    def statement(self, statement: ir.Stmt) -> None:
        self.descend(statement)
        if isinstance(statement, ir.Declare):
            statement.variable = self.variable(statement.variable)
        elif isinstance(statement, ir.Bind) and statement.value.type is not statement.let.type:
            old = statement.let
            statement.let = self.symbols[old] = ir.Let(old.name, statement.value.type, old.pos)

    def enter(self, node: ir.Expr) -> ir.Expr | None:
        if isinstance(node, ir.Call):
            return ir.Call(node.function, self.expressions(node.arguments), node.pos)
        if isinstance(node, ir.Construct):
            return ir.Construct(self.type(node.type), self.expressions(node.arguments), node.pos)
        if isinstance(node, ir.Zero):
            return ir.Zero(self.type(node.type), node.pos)
        if isinstance(node, ir.Builtin) and node.name == "workgroupUniformLoad":
            return ir.builtin(node.name, self.expression(node.arguments[0]), pos=node.pos)
        return self.symbols.get(node)

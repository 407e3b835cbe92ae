"""The rules about declarations, scopes, control flow and effects."""

from __future__ import annotations

from collections.abc import Collection
from typing import NoReturn, final

from shaderbuild.ir import statements as st
from shaderbuild.ir import traits, types
from shaderbuild.ir.builder import root_of
from shaderbuild.ir.capabilities import DECORATIONS, capabilities
from shaderbuild.ir.expressions import Call, Expr, Intrinsic
from shaderbuild.ir.module import EntryPoint, Function, Module
from shaderbuild.ir.statements import Stmt
from shaderbuild.ir.symbols import Let, Symbol, Variable
from shaderbuild.ir.text import to_text
from shaderbuild.ir.types import BOOL, VOID, Array, Pointer, Type
from shaderbuild.ir.validation.nodes import node_fault


class ValidationError(Exception):
    """A module breaks a rule of the IR. The fault is in the code that made it, not in a shader."""


def validate(module: Module, allowed: Collection[str] | None = None) -> None:
    """Raise ValidationError at the first broken rule, or capability that is not `allowed`."""
    _Validator(module).run()
    for name, user in [] if allowed is None else capabilities(module):
        if allowed is not None and name not in allowed:
            who = "the entry point" if user is None else f"'{user.name}'"
            raise ValidationError(f"{who} needs the capability '{name}'")


@final
class _Validator:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.where = ""
        self.function = Function("", [])
        self.defined: set[Function] = set()
        self.entries = {entry.function for entry in module.entry_points}
        self.seen: set[object] = set()
        """The symbols that were declared and the statements that were met, anywhere."""
        self.scope: dict[Expr, None] = {}
        """The symbols that are visible, in the order of declaration."""
        self.own: set[Expr] = set()
        """The local variables, and the lets that point into them."""
        self.exits = ""
        """Which of "break", "continue" and "return" are allowed here, by their first letters."""
        self.continued = False

    def fail(self, message: str, part: Expr | Stmt | None = None) -> NoReturn:
        try:
            shown = "" if part is None else "\n    " + to_text(part).partition("\n")[0]
        except (TypeError, ValueError, IndexError):
            shown = ""  # Too broken to print.
        raise ValidationError(f"{self.where}: {message}{shown}")

    def run(self) -> None:
        module = self.module
        for override in module.overrides:
            self.where = f"override '{override.name}'"
            if override.initializer is not None:
                self.typed(override.initializer, override.type)
                self.early(override.initializer)
            self.declare(override)
        self.defined.update(module.functions)
        for variable in module.variables:
            self.global_variable(variable)
        self.defined.clear()
        for function in module.functions:
            self.function_body(function)
        for entry in module.entry_points:
            self.entry_point(entry)

    def global_variable(self, variable: Variable) -> None:
        self.where = f"variable '{variable.name}'"
        if variable.space == "function":
            self.fail("a variable of the module cannot be in the space 'function'")
        for name in variable.decorations.keys() - DECORATIONS.keys():
            self.fail(f"there is no decoration '{name}'")
        store = variable.store
        if isinstance(store, Array) and store.length is not None:
            self.expression(store.length)
        if variable.initializer is not None:
            self.typed(variable.initializer, store)
        self.declare(variable)

    def function_body(self, function: Function) -> None:
        self.where = f"function '{function.name}'"
        if function in self.defined:
            self.fail("it is in the module twice")
        self.function, self.exits = function, "r"
        depth = len(self.scope)
        for parameter in function.parameters:
            self.declare(parameter)
        self.block(function.body)
        self.close(depth)
        self.defined.add(function)

    def entry_point(self, entry: EntryPoint) -> None:
        self.where = f"entry point '{entry.name}'"
        if entry.function not in self.defined:
            self.fail("its function is not in the module")
        if entry.stage == "compute" and len(entry.workgroup_size) != 3:
            self.fail("a workgroup size has three parts")
        for size in [*entry.workgroup_size, entry.subgroup_size]:
            if size is not None:
                self.integer(size)
                self.early(size)

    def declare(self, symbol: Symbol) -> None:
        if symbol in self.seen:
            self.fail(f"'{symbol.name}' is declared twice")
        if types.store_of(symbol.type) is VOID:
            self.fail(f"'{symbol.name}' cannot be void")
        self.seen.add(symbol)
        self.scope[symbol] = None

    def close(self, depth: int) -> None:
        while len(self.scope) > depth:
            self.scope.popitem()

    def block(self, body: list[Stmt]) -> None:
        depth = len(self.scope)
        for statement in body:
            self.statement(statement)
        self.close(depth)

    def statement(self, statement: Stmt) -> None:
        if statement in self.seen:
            self.fail("one statement object is in two places", statement)
        self.seen.add(statement)
        if isinstance(statement, st.Bind):
            self.bind(statement.let, statement.value)
        elif isinstance(statement, st.Declare):
            variable = statement.variable
            if variable.space != "function" or variable.initializer is not None:
                self.fail("a local variable is in the space 'function', with no initializer")
            if statement.value is not None:
                self.typed(statement.value, variable.store)
            self.declare(variable)
            self.own.add(variable)
        elif isinstance(statement, st.Store):
            self.store(statement)
        elif isinstance(statement, st.Evaluate):
            self.effect(statement.value)
        elif isinstance(statement, st.Block):
            self.block(statement.body)
        elif isinstance(statement, st.If):
            if not statement.branches:
                self.fail("an if needs a branch")
            for branch in statement.branches:
                self.typed(branch.condition, BOOL)
                self.block(branch.body)
            self.block(statement.otherwise)
        elif isinstance(statement, st.Switch):
            self.switch(statement)
        elif isinstance(statement, st.Loop):
            self.loop(statement)
        elif isinstance(statement, st.Discard):
            self.note_effect(statement)
        else:
            self.exit(statement)

    def bind(self, let: Let, value: Expr) -> None:
        self.effect(value)
        if value.type is not let.type:
            self.fail(f"'{let.name}' is {let.type.name}, not {value.type.name}", value)
        self.declare(let)
        if isinstance(let.type, Pointer) and root_of(value) in self.own:
            self.own.add(let)

    def store(self, statement: st.Store) -> None:
        place = statement.place
        self.pure(place)
        kind = place.type
        if not isinstance(kind, Pointer) or not kind.writable:
            self.fail(f"{kind.name} cannot be stored to", statement)
        self.typed(statement.value, kind.store)
        if root_of(place) not in self.own:
            self.note_effect(statement)

    def switch(self, switch: st.Switch) -> None:
        self.integer(switch.selector)
        type = types.scalar_of(switch.selector.type)
        values = [value for case in switch.cases for value in case.values]
        if len([case for case in switch.cases if case.is_default]) != 1:
            self.fail("a switch has exactly one default", switch)
        if len(set(values)) < len(values):
            self.fail("a case value is repeated", switch)
        if any(not type.lowest <= value <= type.highest for value in values):
            self.fail(f"a case value does not fit {type.name}", switch)
        outer = self.exits
        self.exits += "b"
        for case in switch.cases:
            if not case.values and not case.is_default:
                self.fail("a case has no value", switch)
            self.block(case.body)
        self.exits = outer

    def loop(self, loop: st.Loop) -> None:
        depth, outer, continued = len(self.scope), self.exits, self.continued
        self.exits = ""
        for statement in loop.setup:
            self.statement(statement)
        if loop.condition is not None:
            self.typed(loop.condition, BOOL)
        self.exits, self.continued = "bcr" if "r" in outer else "bc", False
        reached = len(self.scope)
        for statement in loop.body:
            self.statement(statement)
            if not self.continued:
                reached = len(self.scope)
        self.close(reached)
        self.exits = ""
        for statement in loop.continuing:
            self.statement(statement)
        if loop.break_if is not None:
            self.typed(loop.break_if, BOOL)
        self.close(depth)
        self.exits, self.continued = outer, continued

    def exit(self, statement: Stmt) -> None:
        word = type(statement).__name__.lower()
        if word[0] not in self.exits:
            self.fail(f"'{word}' is not allowed here")
        if isinstance(statement, st.Continue):
            self.continued = True
        elif isinstance(statement, st.Return):
            if statement.value is not None:
                self.typed(statement.value, self.function.result)
            if (statement.value is None) != (self.function.result is VOID):
                self.fail(f"the function returns {self.function.result.name}", statement)

    def note_effect(self, part: Expr | Stmt) -> None:
        if not self.function.effects and self.function not in self.entries:
            self.fail("this is an effect, but the function's `effects` is False", part)

    def effect(self, node: Expr) -> None:
        """The whole value of a Bind or an Evaluate."""
        self.expression(node)
        if node.traits & traits.EFFECT:
            for operand in node.operands():
                self.refuse_effect(operand)
            self.note_effect(node)

    def refuse_effect(self, node: Expr) -> None:
        if node.traits & traits.EFFECT:
            self.fail("an effect must be the whole value of a Bind or an Evaluate", node)

    def pure(self, node: Expr) -> None:
        self.expression(node)
        self.refuse_effect(node)

    def typed(self, node: Expr, type: Type) -> None:
        self.pure(node)
        if node.type is not type:
            self.fail(f"expected {type.name}, found {node.type.name}", node)

    def integer(self, node: Expr) -> None:
        self.pure(node)
        if node.type.width != 1 or not types.scalar_of(node.type).is_integer:
            self.fail(f"expected an integer, found {node.type.name}", node)

    def early(self, node: Expr) -> None:
        if node.traits & traits.RUNTIME:
            self.fail("this must be made of constants and overrides", node)

    def expression(self, root: Expr) -> None:
        nodes = [root]
        for node in nodes:
            nodes.extend(node.operands())
        for node in reversed(nodes):
            if isinstance(node, Symbol) and node not in self.scope:
                self.fail(f"'{node.name}' is not in scope", root)
            if isinstance(node, Call):
                if node.function in self.entries:
                    self.fail(f"'{node.function.name}' is an entry point", node)
                if node.function not in self.defined:
                    self.fail(f"'{node.function.name}' is not earlier in the module", node)
            if isinstance(node, Intrinsic) and node.method and not node.arguments:
                self.fail(f"the method '{node.name}' has no object")
            fault = node_fault(node)
            if fault:
                self.fail(fault, node)

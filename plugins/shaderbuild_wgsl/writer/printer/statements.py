"""Print statements."""

from __future__ import annotations

from typing import Final

from shaderbuild import ir
from shaderbuild.lowering import Lines, declared_by
from shaderbuild_wgsl.writer.printer.expressions import ExpressionPrinter

_COMPOUNDS: Final = ("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>")


class StatementPrinter(ExpressionPrinter):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module)
        self.out = Lines()
        self._indent = ""
        self._loops = 0

    def line(self, text: str) -> None:
        self.out.add(self._indent + text, self.pos)

    def open(self, head: str) -> None:
        self.line(head + " {" if head else "{")
        self._indent += "    "
        self.namer.open_scope()

    def close(self) -> None:
        self._leave()
        self.line("}")

    def _leave(self) -> None:
        self.namer.close_scope()
        self._indent = self._indent[4:]

    def statements(self, body: list[ir.Stmt]) -> None:
        for statement in body:
            self.pos = statement.pos
            if isinstance(statement, ir.If):
                self._if(statement)
            elif isinstance(statement, ir.Loop):
                self._loops += 1
                self._loop(statement)
                self._loops -= 1
            elif isinstance(statement, ir.Switch):
                self._switch(statement)
            elif isinstance(statement, ir.Block):
                self._block("", statement.body)
            else:
                self.line(self._simple(statement) + ";")

    def _block(self, head: str, body: list[ir.Stmt]) -> None:
        self.open(head)
        self.statements(body)
        self.close()

    def _simple(self, statement: ir.Stmt) -> str:
        if isinstance(statement, ir.Store):
            return self._store(statement)
        if isinstance(statement, ir.Bind):
            value = self.value(statement.value)
            return f"let {self.name(statement.let)} = {value}"
        if isinstance(statement, ir.Declare):
            return "var " + self.declarator(statement.variable, statement.value)
        if isinstance(statement, ir.Evaluate):
            return ("" if statement.value.type is ir.VOID else "_ = ") + self.value(statement.value)
        if isinstance(statement, ir.Return):
            result = statement.value
            return "return" if result is None else "return " + self.value(result, True)
        if isinstance(statement, ir.Break):
            return "break"
        return "continue" if isinstance(statement, ir.Continue) else "discard"

    def declarator(self, variable: ir.Variable, value: ir.Expr | None) -> str:
        # wgpu zeroes a `var` with no value only once, and not on each turn of a loop.
        if value is None or (isinstance(value, ir.Zero) and not self._loops):
            type = self.type(variable.store)
            return f"{self.name(variable)}: {type}"
        text = self.value(value)
        return f"{self.name(variable)} = {text}"

    def _store(self, store: ir.Store) -> str:
        place, value = self.reference(store.place), store.value
        if isinstance(value, ir.Binary) and value.op in _COMPOUNDS:
            if isinstance(value.left, ir.Load) and self.reference(value.left.place) == place:
                return f"{place} {value.op}= {self.value(value.right, True)}"
        return f"{place} = {self.value(value, True)}"

    def _if(self, statement: ir.If) -> None:
        head = "if "
        for branch in statement.branches:
            self.open(head + self.value(branch.condition))
            self.statements(branch.body)
            self._leave()
            head = "} else if "
        if statement.otherwise:
            self._block("} else", statement.otherwise)
        else:
            self.line("}")

    def _switch(self, statement: ir.Switch) -> None:
        self.open("switch " + self.value(statement.selector))
        for case in statement.cases:
            selectors = [*[str(value) for value in case.values], *["default"] * case.is_default]
            self._block(("case " if case.values else "") + ", ".join(selectors), case.body)
        self.close()

    def _loop(self, loop: ir.Loop) -> None:
        if (loop.setup or loop.condition is not None) and _fits_a_header(loop):
            self.namer.open_scope()
            setup = self._simple(loop.setup[0]) if loop.setup else ""
            condition = "" if loop.condition is None else self.value(loop.condition)
            update = self._simple(loop.continuing[0]) if loop.continuing else ""
            header = f"for ({setup}; {condition}; {update})" if setup or update else ""
            self._block(header or "while " + condition, loop.body)
            self.namer.close_scope()
            return
        if loop.setup:
            self.open("")
            self.statements(loop.setup)
        self.open("loop")
        if loop.condition is not None:
            self.line(f"if {self.value(ir.negate(loop.condition))} {{ break; }}")
        self.statements(loop.body)
        if loop.continuing or loop.break_if is not None:
            self.open("continuing")
            self.statements(loop.continuing)
            if loop.break_if is not None:
                self.line(f"break if {self.value(loop.break_if)};")
            self.close()
        self.close()
        if loop.setup:
            self.close()


def _fits_a_header(loop: ir.Loop) -> bool:
    """Whether a `for` can say it. Its update cannot see what its body declares."""
    if loop.break_if is not None or len(loop.setup) > 1 or len(loop.continuing) > 1:
        return False
    if loop.setup and not isinstance(loop.setup[0], (ir.Declare, ir.Bind, ir.Store, ir.Evaluate)):
        return False
    if not loop.continuing:
        return True
    if not isinstance(loop.continuing[0], (ir.Store, ir.Evaluate)):
        return False
    used = set(ir.nodes_in(loop.continuing, ir.traits.LET | ir.traits.LOCAL))
    return not any(declared_by(statement) in used for statement in loop.body)

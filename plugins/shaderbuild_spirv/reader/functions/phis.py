"""A phi is a variable, which each edge into its block stores to."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild_spirv.reader.binary import Fault, Instruction
from shaderbuild_spirv.reader.functions.blocks import Block
from shaderbuild_spirv.reader.functions.code import Code

_MAX_OPERAND_NODES: Final = 48


@final
class _Copy:
    def __init__(self, variable: ir.Variable, value: ir.Expr) -> None:
        self.variable = variable
        self.value = value
        self.reads = [each for each in ir.nodes_of(value, ir.traits.LOCAL) if each is not variable]
        self.readers = 0
        self.is_done = False


@final
class Phis:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.variables: dict[int, ir.Variable] = {}
        self.incoming: dict[int, dict[int, int]] = {}
        self.folded: set[int] = set()

    def enter(self, block: Block) -> None:
        for phi in block.phis:
            if phi.result not in self.folded:
                self.code.begin(phi)
                self.code.unit.note_pointer(phi)
                self.code.fix(phi.result, ir.Load(self._variable(phi)))

    def _variable(self, phi: Instruction) -> ir.Variable:
        variable = self.variables.get(phi.result)
        if variable is None:
            unit, operands = self.code.unit, phi.operands
            variable = self.code.temporary(unit.name(phi.result), unit.value_type(phi.type))
            variable.relaxed = phi.result in unit.relaxed
            self.variables[phi.result] = variable
            pairs = range(0, len(operands) - 1, 2)
            self.incoming[phi.result] = {operands[at + 1]: operands[at] for at in pairs}
        return variable

    def copy(self, source: int, target: Block) -> None:
        """Write one edge's stores. They happen at once, so none may overwrite another's value."""
        code = self.code
        copies: dict[ir.Expr, _Copy] = {}
        terminator = code.unit.current
        for phi in target.phis:
            code.unit.current = phi
            variable = self._variable(phi)
            id = self.incoming[phi.result].get(source)
            if id is None:
                raise Fault(f"it has no value for the block %{source}")
            value = code.take_as(id, variable.store)
            if not (isinstance(value, ir.Load) and value.place is variable):
                copies[variable] = _Copy(variable, value)
        code.unit.current = terminator
        code.flush()
        for copy in copies.values():
            for each in copy.reads:
                if each in copies:
                    copies[each].readers += 1
        # A loop's counter comes last, where it can become the `for` statement's own.
        ordered = [each for each in copies.values() if not _counts(each)]
        ordered += [each for each in copies.values() if _counts(each)]
        ready = [each for each in ordered if not each.readers]
        for copy in ready:
            copy.is_done = True
            code.out.store(copy.variable, copy.value)
            for each in copy.reads:
                if each in copies:
                    copies[each].readers -= 1
                    if not copies[each].readers:
                        ready.append(copies[each])
        cyclic = [each for each in ordered if not each.is_done]
        values = [code.out.let("next" + each.variable.name, each.value) for each in cyclic]
        for index, copy in enumerate(cyclic):
            code.out.store(copy.variable, values[index])

    def fold_short_circuit(
        self, header: Block, merge: Block, condition: ir.Expr, arms: list[list[ir.Stmt]]
    ) -> bool:
        """Read `if (a) x = b; else x = a;` and its like as `a && b` or `a || b`."""
        if len(merge.phis) != 1 or len(merge.phis[0].operands) != 4:
            return False
        phi, code = merge.phis[0], self.code
        first, second = self._stored(phi, arms[0]), self._stored(phi, arms[1])
        if first is None or second is None or first.type is not ir.BOOL:
            return False
        left, right, rest = condition, first, second
        gives = _truth(second, condition, False)
        if gives is None:
            left, right, rest = ir.negate(condition), second, first
            gives = _truth(first, condition, True)
        if gives is None or not _is_small(left) or not _is_small(right):
            return False
        op = "||" if gives else "&&"
        left = ir.negate(left) if gives else left
        code.begin(phi)
        self.folded.add(phi.result)
        left = self._unbound(phi, left, header.terminator.operands[0]) if left is rest else left
        code.define(phi, ir.Binary(op, left, right, phi.pos))
        return True

    def _stored(self, phi: Instruction, arm: list[ir.Stmt]) -> ir.Expr | None:
        store = arm[0] if len(arm) == 1 else None
        if isinstance(store, ir.Store) and store.place is self.variables.get(phi.result):
            return store.value
        return None

    def _unbound(self, phi: Instruction, let: ir.Expr, condition_id: int) -> ir.Expr:
        """Take back the let just before, if only the branch and the phi used it."""
        code = self.code
        last = code.out.body[-1] if code.out.body else None
        if not isinstance(last, ir.Bind) or last.let is not let or last.let.precise:
            return let
        id = code.bound.get(let, 0)
        if code.uses.get(id) != 2 or id not in self.incoming[phi.result].values():
            return let
        if code.uses.get(condition_id) != (2 if id == condition_id else 1):
            return let
        if last.value.traits & ir.traits.EFFECT or not _is_small(last.value):
            return let
        code.out.body.pop()
        return last.value


def _is_small(value: ir.Expr) -> bool:
    return len(ir.nodes_of(value)) <= _MAX_OPERAND_NODES


def _truth(value: ir.Expr, condition: ir.Expr, holds: bool) -> bool | None:
    """What `value` is known to be where `condition` is `holds`."""
    if isinstance(value, ir.Constant):
        return bool(value.value)
    if value is condition:
        return holds
    if isinstance(condition, ir.Unary) and condition.operand is value:
        return not holds
    return None


def _counts(copy: _Copy) -> bool:
    value = copy.value
    if value.type is not ir.I32 and value.type is not ir.U32:
        return False
    step = value.right if isinstance(value, ir.Binary) else value
    return isinstance(step, ir.Constant)

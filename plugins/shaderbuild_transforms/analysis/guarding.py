"""The rewriter of the transforms that leave a guard out where the operands cannot need it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias, final

from shaderbuild import ir
from shaderbuild.lowering import Lowering, ends_in_jump, find_nodes, loop_counter
from shaderbuild_transforms.analysis.ranges import Range, Ranges, exact_range, fits

_Counter: TypeAlias = tuple[ir.Variable, Range, ir.Binary]
"""A variable of a loop's `setup`, its first value, and the one update that ever changes it."""


@final
class _Premise:
    """What holds throughout a block."""

    def __init__(self, condition: ir.Expr, truth: bool, counter: _Counter | None = None) -> None:
        self.condition = condition
        self.truth = truth
        self.counter = counter


class Guarding(Lowering):
    """Keeps `ranges` true for the expression that a hook is looking at.

    It learns from lets, from the conditions that lead to a block, from early exits, from loop
    counters, and from the workgroup's size.
    """

    def __init__(self, module: ir.Module, interest: int) -> None:
        super().__init__(module, interest)
        self.sees_declarations = True
        self.ranges = Ranges([])
        self._premises: dict[int, _Premise] = {}

    def begin_function(self, function: ir.Function) -> bool:
        if not super().begin_function(function):
            return False
        self.ranges = Ranges(function.body)
        for entry in self.module.entry_points:
            if entry.function is function:
                self._assume_inputs(entry)
        return True

    def descend(self, statement: ir.Stmt) -> None:
        if isinstance(statement, ir.Bind):
            self.ranges.define(statement.let, statement.value)
        elif isinstance(statement, ir.Declare):
            if statement.value is not None:
                self.ranges.define(statement.variable, statement.value)
        elif isinstance(statement, ir.If):
            first = statement.branches[0]
            condition, exits = first.condition, ends_in_jump(first.body)
            for branch in statement.branches:
                self._premises[id(branch.body)] = _Premise(branch.condition, True)
            if statement.otherwise:
                self._premises[id(statement.otherwise)] = _Premise(condition, False)
            super().descend(statement)
            if exits:
                self.ranges.assume_not(condition)
            return
        elif isinstance(statement, ir.Loop) and statement.condition is not None:
            premise = _Premise(statement.condition, True, self._counter(statement))
            self._premises[id(statement.body)] = self._premises[id(statement.continuing)] = premise
        super().descend(statement)

    def block(self, body: list[ir.Stmt]) -> list[ir.Stmt]:
        ranges = self.ranges
        mark = ranges.mark()
        premise = self._premises.pop(id(body), None)
        if premise is not None and body:
            if premise.counter is not None:
                self._assume_counting(premise.counter, premise.condition)
            elif premise.truth:
                ranges.assume(premise.condition)
            else:
                ranges.assume_not(premise.condition)
        result = super().block(body)
        ranges.forget(mark)
        return result

    def _counter(self, loop: ir.Loop) -> _Counter | None:
        found = loop_counter(loop)
        if found is None:
            return None
        variable, start, value = found
        store = variable.store
        if not isinstance(store, ir.Scalar) or not store.is_integer:
            return None
        if self.ranges.writes(variable) != 1:
            return None
        return variable, self.ranges.of(start), value

    def _assume_counting(self, counter: _Counter, condition: ir.Expr) -> None:
        """The condition bounds a counter on one side. If no step wraps, its start is the other."""
        variable, start, update = counter
        ranges, op = self.ranges, update.op
        scalar = ir.scalar_of(ir.store_of(variable.type))
        ranges.assume_range(variable, (scalar.lowest, scalar.highest))
        ranges.assume(condition)
        if op == "+" or op == "-":
            low, high = ranges.of(ir.Load(variable))
            step = ranges.of(update.right)
            if step[0] >= 0 and fits(exact_range(op, (low, high), step), scalar):
                if op == "+":
                    low = max(low, start[0])
                else:
                    high = min(high, start[1])
                ranges.assume_range(variable, (low, high))

    def _assume_inputs(self, entry: ir.EntryPoint) -> None:
        size: list[int] = [e.value for e in entry.workgroup_size if isinstance(e, ir.Constant)]
        if len(size) != 3:
            return
        for parameter in entry.function.parameters:
            self._assume_input(parameter, parameter.io, size)
            if isinstance(parameter.type, ir.Struct):
                for index, member in enumerate(parameter.type.members):
                    self._assume_input(ir.Field(parameter, index), member.io, size)

    def _assume_input(self, value: ir.Expr, io: ir.Interface | None, size: list[int]) -> None:
        if io is None:
            return
        if io.builtin == "local_invocation_index":
            self.ranges.assume_range(value, (0, size[0] * size[1] * size[2] - 1))
        elif io.builtin == "local_invocation_id":
            self.ranges.assume_range(value, (0, max(size) - 1))
            for axis in range(3):
                self.ranges.assume_range(ir.part(value, axis), (0, size[axis] - 1))


def guard_operations(
    module: ir.Module,
    interest: int,
    is_safe: Callable[[ir.Binary, Ranges], bool],
    guarded: Callable[[Guarding, ir.Binary], ir.Expr],
) -> None:
    """Replace each operation that may not be safe. Most are by their constants, with no facts."""
    no_facts, nodes = Ranges([]), find_nodes(module, ir.Binary, interest)
    if module.overrides or not all(is_safe(node, no_facts) for node in nodes):
        Guarding(module, interest).replace(
            ir.Binary,
            lambda walk, node: node if is_safe(node, walk.ranges) else guarded(walk, node),
        )

"""The graph's rules for statements."""

from __future__ import annotations

from typing import Final, final

from shaderbuild_wgsl.reader import syntax
from shaderbuild_wgsl.reader.syntax import CONTINUE, NEXT, RETURN
from shaderbuild_wgsl.reader.uniformity.graph import Node, Requirement, Summary, join, spread
from shaderbuild_wgsl.reader.uniformity.values import Values
from shaderbuild_wgsl.reader.uniformity.variables import MergePoint


def analyse(
    function: syntax.Function, summaries: dict[syntax.Function, Summary]
) -> list[Requirement]:
    """Add the function to `summaries`, without its requirements, which it returns to be judged."""
    flow = _Flow(function, summaries)
    flow.run()
    spread(flow.values.roots)
    summaries[function] = flow.summary
    return flow.values.requirements


@final
class _Flow:
    def __init__(self, function: syntax.Function, known: dict[syntax.Function, Summary]) -> None:
        self.function: Final = function
        self.summary: Final = Summary()
        self.values: Final = Values(known)
        self.variables: Final = self.values.variables
        self.breaks = MergePoint(0)
        self.continues = MergePoint(0)

    def run(self) -> None:
        function, values = self.function, self.values
        for index, parameter in enumerate(function.parameters):
            if function.stage:
                values.stage_input(parameter, function.stage)
            else:
                values.parameter(parameter, index)
            if parameter in values.slots:
                self.summary.outputs[index] = Node()
        self.block(function.body)
        if function.body.behaviour & NEXT:
            self.leave()

    def leave(self) -> None:
        for index, output in self.summary.outputs.items():
            slot = self.values.slots[self.function.parameters[index]]
            output.depend_on(self.variables.read(slot))

    def block(self, block: syntax.Block) -> None:
        """What cannot be reached takes no part."""
        for statement in block.statements:
            self.statement(statement)
            if not statement.behaviour & NEXT:
                break

    def statement(self, node: syntax.Statement) -> None:
        values = self.values
        if isinstance(node, syntax.Value):
            values.declare(node)
        elif isinstance(node, syntax.Assign):
            self.assign(node)
        elif isinstance(node, syntax.CallStatement):
            values.call(node.call)
        elif isinstance(node, syntax.If):
            self.if_(node)
        elif isinstance(node, syntax.Return):
            if node.value is not None:
                self.summary.result.depend_on(values.here(values.value(node.value)))
            self.leave()
        elif isinstance(node, syntax.Block):
            self.block(node)
        elif isinstance(node, syntax.For):
            if node.setup is not None:
                self.statement(node.setup)
            self.loop(node.condition, node.body, node.update, None)
        elif isinstance(node, syntax.Loop):
            self.loop(None, node.body, node.continuing, node.break_if)
        elif isinstance(node, syntax.Switch):
            self.switch(node)
        elif isinstance(node, syntax.Break):
            self.variables.arrive(self.breaks)
        elif isinstance(node, syntax.Continue):
            self.variables.arrive(self.continues)

    def assign(self, node: syntax.Assign) -> None:
        values, target, operand = self.values, node.target, node.value
        if target is None:
            assert operand is not None
            values.value(operand)
            return
        place, pos = values.place(target), syntax.start_of(target)
        value = values.load(place, pos) if node.op else None
        if operand is not None:
            value = join(value, values.value(operand))
        values.store(place, value, pos)

    def path(self, body: syntax.Block, end: MergePoint) -> Node:
        """Walk one of several alternatives, and undo it. Returns the control flow at its end."""
        values = self.values
        start, mark = values.control, self.variables.mark()
        self.block(body)
        if body.behaviour & NEXT:
            self.variables.arrive(end)
        self.variables.undo(mark)
        reached, values.control = values.control, start
        return reached

    def if_(self, node: syntax.If) -> None:
        """Invocations meet again after it, but for those that a branch takes elsewhere."""
        values = self.values
        start, after = values.control, Node()
        end = self.variables.open_merge()
        for clause in node.clauses:
            values.branch_on(clause.condition)
            reached = self.path(clause.body, end)
            if clause.body.behaviour != NEXT:
                after.depend_on(reached)
        if node.otherwise is None:
            self.variables.arrive(end)
        else:
            reached = self.path(node.otherwise, end)
            if node.otherwise.behaviour != NEXT:
                after.depend_on(reached)
        self.variables.undo(end.mark)
        self.variables.close_merge()
        values.control = start if node.behaviour == NEXT else after

    def switch(self, node: syntax.Switch) -> None:
        values = self.values
        start, after, outer = values.control, Node(), self.breaks
        values.branch_on(node.selector)
        self.breaks = self.variables.open_merge()
        for case in node.cases:
            after.depend_on(self.path(case.body, self.breaks))
        self.variables.close_merge()
        self.breaks = outer
        values.control = start if node.behaviour == NEXT else after

    def loop(
        self,
        condition: syntax.Expression | None,
        body: syntax.Block,
        continuing: syntax.Statement | None,
        break_if: syntax.Expression | None,
    ) -> None:
        values, variables = self.values, self.variables
        outer_breaks, outer_continues = self.breaks, self.continues
        mark = variables.mark()
        self.breaks, self.continues = variables.open_merge(), variables.open_merge()
        start, head = values.control, Node()
        head.depend_on(start)
        values.control = head
        variables.open_loop()
        if condition is not None:
            values.branch_on(condition)
            variables.arrive(self.breaks)
        values.control = self.path(body, self.continues)
        variables.undo(mark)
        variables.close_merge()
        if body.behaviour & (NEXT | CONTINUE):
            if continuing is not None:
                self.statement(continuing)
            if break_if is not None:
                values.branch_on(break_if)
                variables.arrive(self.breaks)
            head.depend_on(values.control)
        variables.close_loop(mark)
        variables.close_merge()
        self.breaks, self.continues = outer_breaks, outer_continues
        if not body.behaviour & RETURN:
            values.control = start

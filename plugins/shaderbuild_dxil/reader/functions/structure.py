"""Turn basic blocks into `if`s and loops.

No block is copied, and each is placed where all the ways into it have met. So the invocations that
reach a barrier, a derivative or a wave operation are together there, as they are in the DXIL.

    if (a || b) { X }   ->   if (a) { reached = true; } else if (b) { reached = true; }
                             if (reached) { X }

A block that every way leads to needs no flag. A loop with several exits notes which it took, and
what follows the loop branches on that. A phi is a variable, which is set on each edge.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild_dxil.reader.bitcode.values import BasicBlock, Value
from shaderbuild_dxil.reader.functions.code import Code
from shaderbuild_dxil.reader.functions.loops import Graph, Loop
from shaderbuild_dxil.reader.instructions.dispatch import read_instruction
from shaderbuild_dxil.reader.instructions.memory import operand_value

_MAX_DEPTH: Final = 48
"""Blocks that would nest deeper follow one another instead, each under its flag."""

_Edges = dict[BasicBlock, list[ir.Block]]
"""The edges that lead on from some statements, by their target. Each has room to set a flag."""


@final
class _Region:
    """A loop's body, or the function's. Its `flags` start anew in each round."""

    def __init__(self, loop: Loop | None, exit: ir.Variable | None) -> None:
        self.loop: Final = loop
        self.exit: Final = exit
        self.flags: Final = ir.Block([])


def structured_body(code: Code, graph: Graph) -> list[ir.Stmt]:
    body = code.out.body
    _Structurer(code, graph).region(_Region(None, None), graph.blocks[0])
    return _finished(body, code.spills)


@final
class _Structurer:
    def __init__(self, code: Code, graph: Graph) -> None:
        self._code: Final = code
        self._graph: Final = graph
        self._region = _Region(None, None)
        self._outer: Final[list[ir.Writer]] = []
        self._phis: Final[dict[Value, ir.Variable]] = {}

    def region(self, region: _Region, first: BasicBlock) -> None:
        outer, self._region = self._region, region
        self._code.out.add(region.flags)
        self._follow(self._block(first), True)
        self._region = outer

    def _follow(self, edges: _Edges, is_outermost: bool = False) -> _Edges:
        """Place each block that only these edges lead to. Returns the edges that are left."""
        graph = self._graph
        while is_outermost or len(self._outer) < _MAX_DEPTH:
            ready = [each for each in edges if len(edges[each]) == graph.entries[each]]
            if not ready:
                break
            block = graph.blocks[min([graph.order[each] for each in ready])]
            arriving = edges.pop(block)
            if not edges:
                edges = self._place(block)
                continue
            flag = ir.Writer(self._region.flags.body).var("reached", ir.BOOL, False)
            for edge in arriving:
                ir.Writer(edge.body).store(flag, True)
            self._open(self._code.out.if_(ir.Load(flag)).body)
            _join(edges, self._follow(self._place(block)))
            self._close()
        return edges

    def _place(self, block: BasicBlock) -> _Edges:
        loop = self._graph.innermost.get(block)
        if loop is None or loop is self._region.loop:
            return self._block(block)
        out = self._code.out
        exit = out.var("exit", ir.U32, 0) if len(loop.exits) > 1 else None
        statement = ir.Loop([], None, [], [])
        out.add(statement)
        self._open(statement.body)
        self.region(_Region(loop, exit), block)
        self._close()
        if exit is None:
            return self._edge(None, loop.exits[0]) if loop.exits else {}
        taken = [ir.binary("==", ir.Load(exit), index) for index in range(len(loop.exits) - 1)]
        return self._branch(None, taken, loop.exits)

    def _block(self, block: BasicBlock) -> _Edges:
        code, last = self._code, block.instructions[-1]
        for instruction in block.instructions[:-1]:
            if instruction.op == "phi":
                code.define(instruction, ir.Load(self._phi(instruction)))
            else:
                read_instruction(code, instruction)
        targets = block.successors()
        if not targets:
            code.out.return_()
            return {}
        if len(targets) == 1:
            return self._edge(block, targets[0])
        selector = code.value(last.operands[0])
        if last.op == "br":
            return self._branch(block, [selector], targets)
        tests: dict[BasicBlock, list[ir.Expr]] = {target: [] for target in targets}
        for index in range(1, len(last.targets)):
            case = code.value(last.operands[index])
            tests[last.targets[index]].append(ir.binary("==", selector, case))
        conditions = [_any(tests[target]) for target in targets[1:]]
        return self._branch(block, conditions, [*targets[1:], targets[0]])

    def _branch(
        self, source: BasicBlock | None, conditions: list[ir.Expr], targets: list[BasicBlock]
    ) -> _Edges:
        """Go to the target of the first condition that holds, or else to the last one."""
        if len(targets) == 2 and (self._jumps_to(targets[0]) or self._jumps_to(targets[1])):
            if not self._jumps_to(targets[0]) or self._is_header(targets[0]):
                if self._jumps_to(targets[1]):
                    conditions, targets = [ir.negate(conditions[0])], targets[::-1]
            self._open(self._code.out.if_(conditions[0]).body)
            self._edge(source, targets[0])
            self._close()
            return self._edge(source, targets[1])
        statement = ir.If([ir.Branch(each, []) for each in conditions], [])
        self._code.out.add(statement)
        edges: _Edges = {}
        for index, body in enumerate(statement.blocks()):
            self._open(body)
            _join(edges, self._follow(self._edge(source, targets[index])))
            self._close()
        return edges

    def _edge(self, source: BasicBlock | None, target: BasicBlock) -> _Edges:
        """With no `source` it goes on from a loop's exit, where the phis were set."""
        out, region = self._code.out, self._region
        for phi in target.instructions:
            if phi.op != "phi" or source is None:
                break
            incoming = phi.operands[phi.targets.index(source)]
            out.store(self._phi(phi), operand_value(self._code, incoming))
        if self._is_header(target):
            out.add(ir.Continue())
        elif self._jumps_to(target):
            if region.loop is not None and region.exit is not None:
                out.store(region.exit, region.loop.exits.index(target))
            out.add(ir.Break())
        else:
            edge = ir.Block([])
            out.add(edge)
            return {target: [edge]}
        return {}

    def _is_header(self, target: BasicBlock) -> bool:
        loop = self._region.loop
        return loop is not None and loop.header is target

    def _jumps_to(self, target: BasicBlock) -> bool:
        """Whether the edge is a `continue` or a `break`."""
        loop = self._region.loop
        return loop is not None and (loop.header is target or target in loop.exits)

    def _phi(self, phi: Value) -> ir.Variable:
        if phi not in self._phis:
            type = ir.U32 if phi.type.kind == "pointer" else self._code.scalar(phi.type)
            self._phis[phi] = self._code.prologue.var(f"phi{len(self._phis)}", type)
        return self._phis[phi]

    def _open(self, body: list[ir.Stmt]) -> None:
        self._outer.append(self._code.out)
        self._code.out = ir.Writer(body)

    def _close(self) -> None:
        self._code.closed.add(self._code.out)
        self._code.out = self._outer.pop()


def _join(edges: _Edges, more: _Edges) -> None:
    for target, arriving in more.items():
        edges.setdefault(target, []).extend(arriving)


def _any(tests: list[ir.Expr]) -> ir.Expr:
    """A balanced tree, since a case may have any number of values."""
    if len(tests) == 1:
        return tests[0]
    return ir.binary("||", _any(tests[: len(tests) // 2]), _any(tests[len(tests) // 2 :]))


def _finished(body: list[ir.Stmt], spills: dict[ir.Expr, ir.Variable]) -> list[ir.Stmt]:
    """Put in the flags and the spills, and drop what has come to nothing."""
    result: list[ir.Stmt] = []
    for statement in body:
        if isinstance(statement, ir.Block):
            result += statement.body
            continue
        for block in statement.blocks():
            block[:] = _finished(block, spills)
        result.append(statement)
        if isinstance(statement, ir.Bind) and statement.let in spills:
            result.append(ir.Store(spills[statement.let], statement.let))
        elif isinstance(statement, ir.Loop):
            if statement.body and isinstance(statement.body[-1], ir.Continue):
                statement.body.pop()
        elif isinstance(statement, ir.If) and len(statement.branches) == 1:
            first = statement.branches[0]
            if not first.body:
                first.condition = ir.negate(first.condition)
                first.body, statement.otherwise = statement.otherwise, []
    return result

"""Find a function's loops. DXIL's control flow is reducible, so each has one header."""

from __future__ import annotations

from typing import Final, final

from shaderbuild_dxil.reader.bitcode.values import BasicBlock
from shaderbuild_dxil.reader.errors import malformed, unsupported

_MAX_NESTING: Final = 64


@final
class Loop:
    """`exits` are the blocks outside that it branches to, from an inner loop too."""

    def __init__(self, header: BasicBlock) -> None:
        self.header: Final = header
        self.parent: Loop | None = None
        self.exits: Final[list[BasicBlock]] = []


@final
class Graph:
    """The blocks that can be reached. In `order`, only a loop's back edge leads backwards.

    `entries` counts the ways into a block but for back edges. An inner loop is one way, however
    many of its blocks lead there.
    """

    def __init__(self, entry: BasicBlock) -> None:
        self.blocks: Final = _reverse_postorder(entry)
        self.order: Final = {block: index for index, block in enumerate(self.blocks)}
        self.innermost: Final[dict[BasicBlock, Loop]] = {}
        self.entries: Final = dict.fromkeys(self.blocks, 0)
        self._sources: Final[dict[BasicBlock, list[BasicBlock]]] = {b: [] for b in self.blocks}
        for block in self.blocks:
            for target in block.successors():
                self._sources[target].append(block)
        for block in reversed(self.blocks):
            self._find_loop(block)
        for block in self.blocks:
            for target in block.successors():
                self._count_edge(block, target)

    def contains(self, loop: Loop, block: BasicBlock) -> bool:
        around = self.innermost.get(block)
        while around is not None and around is not loop:
            around = around.parent
        return around is loop

    def _find_loop(self, header: BasicBlock) -> None:
        """Walk from the back edges to the header. Inner loops are already known."""
        position = self.order[header]
        waiting = [each for each in self._sources[header] if self.order[each] >= position]
        if not waiting:
            return
        loop = self.innermost[header] = Loop(header)
        while waiting:
            block = waiting.pop()
            if self.order[block] < position:
                raise malformed("a loop can be entered in more than one place")
            inner, depth = self.innermost.get(block), 0
            while inner is not None and inner.parent is not None:
                inner, depth = inner.parent, depth + 1
            if depth > _MAX_NESTING:
                raise unsupported(f"loops that nest more than {_MAX_NESTING} deep")
            if inner is None:
                self.innermost[block] = loop
                waiting += self._sources[block]
            elif inner is not loop:
                inner.parent = loop
                waiting += self._sources[inner.header]

    def _count_edge(self, source: BasicBlock, target: BasicBlock) -> None:
        loop, is_new = self.innermost.get(source), True
        while loop is not None and not self.contains(loop, target):
            is_new = target not in loop.exits
            if is_new:
                loop.exits.append(target)
            loop = loop.parent
        if is_new and (loop is None or loop.header is not target):
            self.entries[target] += 1


def _reverse_postorder(entry: BasicBlock) -> list[BasicBlock]:
    finished: list[BasicBlock] = []
    seen = {entry}
    stack = [(entry, entry.successors())]
    while stack:
        block, waiting = stack[-1]
        if not waiting:
            finished.append(block)
            stack.pop()
            continue
        target = waiting.pop()
        if target not in seen:
            seen.add(target)
            stack.append((target, target.successors()))
    finished.reverse()
    return finished

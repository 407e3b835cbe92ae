"""The value that each of a function's variables holds, as the walk goes through its statements.

A path is walked, arrives at a `MergePoint`, and is undone. The walk then goes on from there. So
a branch or a loop costs as much as it assigns, however many variables are in scope.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild_wgsl.reader.uniformity.graph import Node


@final
class Slot:
    """One variable. It was given `value` inside `depth` loops."""

    def __init__(self, value: Node, depth: int) -> None:
        self.value = value
        self.depth = depth


@final
class MergePoint:
    """Where paths that part at `mark` in the history come together.

    An arrival adds only what differs from the one before: the history from `seen` on, and `undone`.
    """

    def __init__(self, mark: int) -> None:
        self.mark: Final = mark
        self.seen = mark
        self.undone: list[Slot] = []
        self.is_reached = False
        self.values: Final[dict[Slot, Node]] = {}
        self.unassigned: Final[list[Slot]] = []
        """Those of `values` that the first path to arrive left as they were."""


@final
class Variables:
    def __init__(self) -> None:
        self._history: Final[list[tuple[Slot, Node, int]]] = []
        self._merges: Final[list[MergePoint]] = []
        self._loops: Final[list[dict[Slot, Node]]] = []
        """For each open loop, what the variables that it uses hold when an iteration starts."""

    def declare(self, value: Node) -> Slot:
        return Slot(value, len(self._loops))

    def read(self, slot: Slot) -> Node:
        value = slot.value
        for depth in range(slot.depth, len(self._loops)):
            start = self._loops[depth].get(slot)
            if start is None:
                start = self._loops[depth][slot] = Node()
                start.depend_on(value)
            value = start
        return value

    def write(self, slot: Slot, value: Node) -> None:
        self._history.append((slot, slot.value, slot.depth))
        slot.value, slot.depth = value, len(self._loops)

    def mark(self) -> int:
        return len(self._history)

    def undo(self, mark: int) -> None:
        for merge in self._merges:
            if merge.seen > mark:
                merge.undone.extend([entry[0] for entry in self._history[mark : merge.seen]])
                merge.seen = mark
        while len(self._history) > mark:
            slot, value, depth = self._history.pop()
            slot.value, slot.depth = value, depth

    def open_merge(self) -> MergePoint:
        self._merges.append(MergePoint(self.mark()))
        return self._merges[-1]

    def arrive(self, merge: MergePoint) -> None:
        for slot in merge.undone + [entry[0] for entry in self._history[merge.seen :]]:
            merged = merge.values.get(slot)
            if merged is None:
                merged = merge.values[slot] = Node()
                if merge.is_reached:
                    merge.unassigned.append(slot)
            merged.depend_on(self.read(slot))
        merge.seen, merge.undone, merge.is_reached = self.mark(), [], True

    def close_merge(self) -> None:
        """With its paths undone, go on from the innermost merge point."""
        merge = self._merges.pop()
        for slot in merge.unassigned:
            merge.values[slot].depend_on(self.read(slot))
        for slot, value in merge.values.items():
            self.write(slot, value)

    def open_loop(self) -> None:
        self._loops.append({})

    def close_loop(self, mark: int) -> None:
        """Undo the iteration that started at `mark` and ends here, and go to the start of any."""
        ends = {entry[0]: entry[0].value for entry in self._history[mark:]}
        self.undo(mark)
        starts = {slot: self.read(slot) for slot in ends if slot.depth < len(self._loops)}
        self._loops.pop()
        for slot, start in starts.items():
            start.depend_on(ends[slot])
            self.write(slot, start)

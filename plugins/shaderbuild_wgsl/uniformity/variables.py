"""The value that each of a function's variables holds, as the walk goes through its statements.

A path is walked, its `Changes` are noted, and it is undone. Where paths meet, theirs are merged. So
a branch or a loop costs as much as it assigns, however many variables are in scope.
"""

from __future__ import annotations

from typing import Final, TypeAlias, final

from shaderbuild_wgsl.uniformity.graph import Node


@final
class Slot:
    """One variable. It was given `value` inside `depth` loops."""

    def __init__(self, value: Node, depth: int) -> None:
        self.value = value
        self.depth = depth


Changes: TypeAlias = dict[Slot, Node]


@final
class Variables:
    def __init__(self) -> None:
        self._history: Final[list[tuple[Slot, Node, int]]] = []
        self._loops: Final[list[Changes]] = []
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

    def changes_since(self, mark: int) -> Changes:
        return {entry[0]: entry[0].value for entry in self._history[mark:]}

    def undo(self, mark: int) -> None:
        while len(self._history) > mark:
            slot, value, depth = self._history.pop()
            slot.value, slot.depth = value, depth

    def merge(self, paths: list[Changes]) -> None:
        """Go on from the end of any one of `paths`, which all start here."""
        values: dict[Slot, list[Node]] = {}
        for path in paths:
            for slot, value in path.items():
                values.setdefault(slot, []).append(value)
        for slot, each in values.items():
            merged = Node()
            for value in each:
                merged.depend_on(value)
            if len(each) < len(paths):
                merged.depend_on(self.read(slot))
            self.write(slot, merged)

    def open_loop(self) -> None:
        self._loops.append({})

    def close_loop(self, iteration: Changes) -> None:
        """With the loop's body undone, go to the start of any iteration."""
        starts: Changes = {}
        for slot, value in iteration.items():
            if slot.depth < len(self._loops):
                starts[slot] = self.read(slot)
                starts[slot].depend_on(value)
        self._loops.pop()
        for slot, value in starts.items():
            self.write(slot, value)

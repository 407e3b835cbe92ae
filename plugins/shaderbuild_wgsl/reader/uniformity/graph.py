"""What depends on what in one function, and the summary of that for its callers.

An edge runs from a value, or a point of control flow, to those that are uniform only if it is. That
is the reverse of the specification's, so that one pass from the sources settles every node.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild_wgsl.reader import syntax

# The bits of a node's `sources`. The first two are the scopes in which it may be non-uniform.
WORKGROUP: Final = 1  # or the draw, outside the compute stage
SUBGROUP: Final = 2
ANY_SCOPE: Final = WORKGROUP | SUBGROUP
CALLER: Final = 4  # the control flow in which the function is called


def parameter_bit(index: int) -> int:
    return 8 << 2 * index


def contents_bit(index: int) -> int:
    """For what a parameter that points into the function address space points at."""
    return 16 << 2 * index


@final
class Node:
    """`note`, with `name` for its `{}`, says in an explanation what happens at `pos`.

    The two causes are the nodes that made this one non-uniform, in each scope.
    """

    def __init__(self, note: str = "", name: str = "", pos: int = -1) -> None:
        self.note: Final = note
        self.name: Final = name
        self.pos: Final = pos
        self.users: Final[list[Node]] = []
        self.sources = 0
        self.workgroup_cause: Node | None = None
        self.subgroup_cause: Node | None = None

    def depend_on(self, other: Node | None) -> None:
        if other is not None:
            other.users.append(self)


def join(first: Node | None, second: Node | None) -> Node | None:
    """What is uniform when both are. None stands for what always is."""
    if first is None or first is second:
        return second
    if second is None:
        return first
    both = Node()
    first.users.append(both)
    second.users.append(both)
    return both


def spread(roots: list[Node]) -> None:
    """Give each node the `sources` of all that it depends on. The nearest becomes its cause."""
    queue = roots.copy()
    for node in queue:
        for user in node.users:
            new = node.sources & ~user.sources
            if new:
                user.sources |= new
                if new & WORKGROUP:
                    user.workgroup_cause = node
                if new & SUBGROUP:
                    user.subgroup_cause = node
                queue.append(user)


@final
class Requirement:
    """`node` must be uniform in `scope`, for the sake of `call`.

    `argument` is the one that `node` stands for, or None for the control flow. Where `call` is of
    a user's function, `inner` is the requirement in there that this one serves.
    """

    def __init__(
        self,
        node: Node,
        scope: int,
        severity: str,
        call: syntax.Call,
        argument: syntax.Expression | None,
        inner: Requirement | None,
    ) -> None:
        self.node: Final = node
        self.scope: Final = scope
        self.severity: Final = severity
        self.call: Final = call
        self.argument: Final = argument
        self.inner: Final = inner


@final
class Summary:
    """A function, as its callers see it.

    `result` is its return value, and `outputs` what it leaves behind each pointer into the function
    address space, by the parameter's index. `requirements` holds the most severe one on each of the
    function's inputs in each scope, by the input's bit and the scope.
    """

    def __init__(self) -> None:
        self.result: Final = Node()
        self.outputs: Final[dict[int, Node]] = {}
        self.requirements: Final[dict[tuple[int, int], Requirement]] = {}

"""Words and expressions."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from shaderbuild import ir
from shaderbuild_wgsl.reader.limits import TREE_HEIGHT

if TYPE_CHECKING:
    from shaderbuild_wgsl.reader.syntax.declarations import Declaration, Function


@final
class Word:
    """One spelling, shared by all its uses in a source, so that a look-up reads a field.

    `declaration` is what it means in the current scope, and `type` its predeclared type, if known.
    """

    def __init__(self, text: str, kind: int) -> None:
        self.text = text
        self.kind: Final = kind
        self.declaration: Declaration | None = None
        self.type: ir.Type | None = None
        self.last_mention = -1


class Expression:
    """Resolved: `type` is that before any load, and a Pointer for a reference or a pointer, which
    `is_reference` tells apart. A texture or sampler variable is a value, and so is a swizzle of
    several letters, except as an assignment's target. Types and enumerants are left VOID.

    `height` counts the levels below it, starting again above each that reaches TREE_HEIGHT.
    """

    def __init__(self, pos: int, below: int) -> None:
        self.pos: Final = pos
        self.height: Final = below + 1
        self.type: ir.Type = ir.VOID
        self.is_reference = False


def _counted(node: Expression) -> int:
    return 0 if node.height == TREE_HEIGHT else node.height


@final
class Literal(Expression):
    def __init__(self, type: ir.Scalar, value: ir.Value, pos: int) -> None:
        super().__init__(pos, 0)
        self.type = type
        self.value: Final = value


@final
class Name(Expression):
    """Resolved: `declaration`, which is None for a predeclared name.

    In WESL's `a::b::c`, `word` is the last name, and `qualifier` has the rest.
    """

    def __init__(self, word: Word, template: list[Expression] | None, pos: int) -> None:
        super().__init__(pos, 0)
        self.word: Final = word
        self.template: Final = template
        self.qualifier: Qualifier | None = None
        self.declaration: Declaration | None = None


@final
class Qualifier:
    """`end` is where the whole path ends."""

    def __init__(self, segments: list[str], end: int) -> None:
        self.segments: Final = segments
        self.end: Final = end


@final
class Call(Expression):
    """Of a user's function (`function`), a built-in (`overload`), or else a type or `bitcast`.

    Resolved: those two, and `severity`, which the diagnostic filters in force give to a
    uniformity failure of this built-in: "error", "warning", "info" or "off".
    """

    def __init__(self, callee: Name, arguments: list[Expression]) -> None:
        below = 0
        for argument in arguments:
            below = max(below, _counted(argument))
        super().__init__(callee.pos, below)
        self.callee: Final = callee
        self.arguments: Final = arguments
        self.function: Function | None = None
        self.overload: ir.Overload | None = None
        self.severity = "error"


@final
class Member(Expression):
    """`base.name`: a struct's member or a swizzle."""

    def __init__(self, base: Expression, name: str, pos: int) -> None:
        super().__init__(pos, _counted(base))
        self.base: Final = base
        self.name: Final = name


@final
class Subscript(Expression):
    def __init__(self, base: Expression, index: Expression, pos: int) -> None:
        super().__init__(pos, max(_counted(base), _counted(index)))
        self.base: Final = base
        self.index: Final = index


@final
class Unary(Expression):
    """`op` is one of - ! ~ & *"""

    def __init__(self, op: str, operand: Expression, pos: int) -> None:
        super().__init__(pos, _counted(operand))
        self.op: Final = op
        self.operand: Final = operand


@final
class Operation:
    """One step of a Chain. `pos` is the operator's."""

    def __init__(self, op: str, operand: Expression, pos: int) -> None:
        self.op: Final = op
        self.operand: Final = operand
        self.pos: Final = pos


@final
class Chain(Expression):
    """Binary operators of one precedence, applied from the left: `first op operand op operand`.

    It is flat, so that a long sum costs no recursion. `&&` and `||` never mix with others.
    """

    def __init__(self, first: Expression, steps: list[Operation]) -> None:
        below = _counted(first)
        for step in steps:
            below = max(below, _counted(step.operand))
        super().__init__(steps[0].pos, min(below + len(steps), TREE_HEIGHT) - 1)
        self.first: Final = first
        self.steps: Final = steps


def start_of(node: Expression) -> int:
    """Where an expression's text starts. Its `pos` is that of its last member or its operator."""
    while True:
        if isinstance(node, Chain):
            node = node.first
        elif isinstance(node, Member):
            node = node.base
        elif isinstance(node, Subscript):
            node = node.base
        else:
            return node.pos

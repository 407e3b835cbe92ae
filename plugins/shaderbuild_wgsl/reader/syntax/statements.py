"""Statements, and the attributes and `@if`s that stand on them."""

from __future__ import annotations

from typing import Final, final

from shaderbuild_wgsl.reader.syntax.expressions import Call, Expression

# A statement's behaviour: the ways in which control can leave it.
NEXT: Final = 1
RETURN: Final = 2
BREAK: Final = 4
CONTINUE: Final = 8


@final
class IfAttribute:
    """WESL's `@if`, `@elif` or `@else`. Linking leaves none in a tree.

    Its own text is from `start` to `end`, and all that it can remove is from `first` to `last`.
    """

    def __init__(self, kind: str, condition: Expression | None, start: int, end: int) -> None:
        self.kind: Final = kind
        self.condition: Final = condition
        self.start: Final = start
        self.end: Final = end
        self.first = start
        self.last = end


@final
class Attribute:
    """`words` are the arguments of `builtin`, `interpolate` and `diagnostic`, which name nothing.

    A directive is kept as an Attribute too.
    """

    def __init__(self, name: str, pos: int) -> None:
        self.name: Final = name
        self.pos: Final = pos
        self.arguments: Final[list[Expression]] = []
        self.words: Final[list[str]] = []
        self.word_positions: Final[list[int]] = []
        self.if_: IfAttribute | None = None


NO_ATTRIBUTES: Final[list[Attribute]] = []


class Statement:
    """Resolved: `behaviour`."""

    def __init__(self, pos: int) -> None:
        self.pos: Final = pos
        self.attributes = NO_ATTRIBUTES
        self.if_: IfAttribute | None = None
        self.behaviour = NEXT


@final
class Block(Statement):
    """`end` is the position of its closing brace."""

    def __init__(self, pos: int) -> None:
        super().__init__(pos)
        self.statements: Final[list[Statement]] = []
        self.end = pos


@final
class Assign(Statement):
    """`op` is "" for `=`, or the operator of a compound assignment. A phony one has no `target`."""

    def __init__(self, target: Expression | None, op: str, value: Expression, pos: int) -> None:
        super().__init__(pos)
        self.target: Final = target
        self.op: Final = op
        self.value: Final = value


@final
class Increment(Statement):
    """`op` is "+" or "-"."""

    def __init__(self, target: Expression, op: str, pos: int) -> None:
        super().__init__(pos)
        self.target: Final = target
        self.op: Final = op


@final
class CallStatement(Statement):
    def __init__(self, call: Call) -> None:
        super().__init__(call.pos)
        self.call: Final = call


@final
class Clause:
    def __init__(self, condition: Expression, body: Block) -> None:
        self.condition: Final = condition
        self.body: Final = body


@final
class If(Statement):
    """`clauses` are the `if` and each `else if`."""

    def __init__(self, clauses: list[Clause], otherwise: Block | None, pos: int) -> None:
        super().__init__(pos)
        self.clauses: Final = clauses
        self.otherwise: Final = otherwise


@final
class Case:
    """`defaults` holds the position of each `default` among its selectors."""

    def __init__(self, selectors: list[Expression], defaults: list[int], body: Block) -> None:
        self.selectors: Final = selectors
        self.defaults: Final = defaults
        self.body: Final = body
        self.if_: IfAttribute | None = None


@final
class Switch(Statement):
    def __init__(self, selector: Expression, body_attributes: list[Attribute], pos: int) -> None:
        super().__init__(pos)
        self.selector: Final = selector
        self.body_attributes: Final = body_attributes
        self.cases: Final[list[Case]] = []


@final
class Loop(Statement):
    """`loop`. The behaviour of `continuing` includes BREAK if there is a `break_if`."""

    def __init__(
        self, body: Block, continuing: Block | None, break_if: Expression | None, pos: int
    ) -> None:
        super().__init__(pos)
        self.body: Final = body
        self.continuing: Final = continuing
        self.break_if: Final = break_if
        self.break_if_attribute: IfAttribute | None = None


@final
class For(Statement):
    """`for`, or `while`, which is a For with only a condition."""

    def __init__(
        self,
        setup: Statement | None,
        condition: Expression | None,
        update: Statement | None,
        body: Block,
        pos: int,
    ) -> None:
        super().__init__(pos)
        self.setup: Final = setup
        self.condition: Final = condition
        self.update: Final = update
        self.body: Final = body


@final
class Break(Statement):
    pass


@final
class Continue(Statement):
    pass


@final
class Discard(Statement):
    pass


@final
class Return(Statement):
    def __init__(self, value: Expression | None, pos: int) -> None:
        super().__init__(pos)
        self.value: Final = value

"""Declarations, imports, and the source that holds them."""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild_wgsl.reader.syntax.expressions import Call, Expression, Name, Word
from shaderbuild_wgsl.reader.syntax.statements import (
    NO_ATTRIBUTES,
    Attribute,
    Block,
    Discard,
    IfAttribute,
    Statement,
)

# How far a declaration has come.
WAITING: Final = 0
ACTIVE: Final = 1
READY: Final = 2
FAILED: Final = 3
BYPASSED: Final = 4  # a `continue` jumps over it, so its loop's `continuing` may not use it


@final
class Import:
    """One name of an import statement. `name` is "*" for a wildcard, whose `path` is a module."""

    def __init__(self, path: list[str], name: str, pos: int) -> None:
        self.path: Final = path
        self.name: Final = name
        self.pos: Final = pos


@final
class ImportStatement:
    def __init__(self, is_public: bool) -> None:
        self.is_public: Final = is_public
        self.imports: Final[list[Import]] = []
        self.if_: IfAttribute | None = None


@final
class Extent:
    """A module-scope declaration's text, and WESL's `public` or `private` in it, if any."""

    def __init__(self, start: int, end: int, visibility: str, visibility_pos: int) -> None:
        self.start: Final = start
        self.end: Final = end
        self.visibility: Final = visibility
        self.visibility_pos: Final = visibility_pos


class Declaration(Statement):
    """At module scope, `mentions` holds each name in its text, whatever that name means there.

    Resolved: `state`, and `depth`, the number of scopes around it, which is 0 at module scope.
    """

    def __init__(self, word: Word, pos: int) -> None:
        super().__init__(pos)
        self.word: Final = word
        self.mentions: list[Word] | None = None
        self.extent: Extent | None = None
        self.state = WAITING
        self.depth = 0
        self.shadowed: Declaration | None = None


@final
class Value(Declaration):
    """`kind` is "var", "let", "const", "override", "parameter" or "member".

    Resolved: `meaning`, which is an ir.Variable, Let, Constant (or Zero), Override or Parameter.
    """

    def __init__(self, kind: str, word: Word, pos: int) -> None:
        super().__init__(word, pos)
        self.kind: Final = kind
        self.template: list[Expression] | None = None
        self.type: Name | None = None
        self.initializer: Expression | None = None
        self.meaning: ir.Expr | None = None
        self.last_user: Function | None = None


@final
class Assert(Declaration):
    """`const_assert`, which declares nothing."""

    def __init__(self, word: Word, condition: Expression, pos: int) -> None:
        super().__init__(word, pos)
        self.condition: Final = condition


@final
class Alias(Declaration):
    def __init__(self, word: Word, type: Name, pos: int) -> None:
        super().__init__(word, pos)
        self.type: Final = type
        self.meaning: ir.Type = ir.VOID


@final
class Struct(Declaration):
    def __init__(self, word: Word, members: list[Value], pos: int) -> None:
        super().__init__(word, pos)
        self.members: Final = members
        self.meaning: ir.Type = ir.VOID


@final
class Function(Declaration):
    """Resolved: `meaning`; `stage`, empty unless it is an entry point; and what its own body has:

    `calls` of users' functions; `restricted`, its calls of built-ins that only some stages have,
    which are all those that need uniformity; the first `discard`; and the first use of each
    module-scope variable in `uses`.
    """

    def __init__(self, word: Word, parameters: list[Value], body: Block, pos: int) -> None:
        super().__init__(word, pos)
        self.parameters: Final = parameters
        self.body: Final = body
        self.result: Name | None = None
        self.result_attributes = NO_ATTRIBUTES
        self.meaning: ir.Function | None = None
        self.stage = ""
        self.must_use = False
        self.calls: list[Call] = []
        self.restricted: list[Call] = []
        self.discard: Discard | None = None
        self.uses: dict[Value, Name] = {}


@final
class Unit:
    """A whole source. Resolved: `functions`, each after those that it calls."""

    def __init__(self) -> None:
        self.is_wesl = False
        self.imports: Final[list[ImportStatement]] = []
        self.directives: Final[list[Attribute]] = []
        self.declarations: Final[list[Declaration]] = []
        self.functions: Final[list[Function]] = []

"""Parse WESL's import statement, and flatten its collections."""

from __future__ import annotations

from shaderbuild_wgsl.reader.parsing import tokens
from shaderbuild_wgsl.reader.parsing.expressions import WESL_KEYWORDS, check_path
from shaderbuild_wgsl.reader.parsing.statements import StatementParser
from shaderbuild_wgsl.reader.reporting import Invalid
from shaderbuild_wgsl.reader.syntax import Import, ImportStatement


def parse_import(parser: StatementParser, is_public: bool) -> ImportStatement:
    """From the word `import` on."""
    statement = ImportStatement(is_public)
    parser.advance()
    _branch(parser, [], statement, True)
    parser.expect(tokens.SEMICOLON, "';'")
    return statement


def _branch(
    parser: StatementParser, path: list[str], statement: ImportStatement, may_open: bool
) -> None:
    while True:
        pos = parser.start
        if may_open and parser.accept(tokens.OPEN_BRACE):
            _collection(parser, path, statement)
            return
        if parser.kind == tokens.PRODUCT and parser.op == "*" and path:
            if statement.is_public:
                raise Invalid("a 'public import' names single items, not '*'", pos)
            parser.advance()
            check_path(path, pos)
            statement.imports.append(Import(path, "*", pos))
            return
        path = [*path, parser.any_word("the name of a module or of an item")]
        if not parser.accept(tokens.PATH):
            break
        may_open = True
    name = path[-1]
    check_path(path, pos)
    if name in WESL_KEYWORDS:
        raise parser.unexpected("'::'")
    if parser.kind == tokens.RESERVED and parser.word.text == "as":
        parser.advance()
        pos = parser.start
        name = parser.identifier("a name").text
    statement.imports.append(Import(path, name, pos))


def _collection(parser: StatementParser, path: list[str], statement: ImportStatement) -> None:
    parser.deepen()
    while True:
        _branch(parser, path, statement, False)
        if not parser.accept(tokens.COMMA) or parser.kind == tokens.CLOSE_BRACE:
            break
    parser.expect(tokens.CLOSE_BRACE, "',' or '}'")
    parser.nesting -= 1

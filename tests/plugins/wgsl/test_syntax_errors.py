"""What the parser says. `$` marks where the caret must be."""

import pytest

from wgsl import assert_error

SYNTAX = [
    ("fn f() { let a = 1 $let b = 2; }", "expected ';', found the keyword 'let'"),
    ("fn f() { let a = (1 + 2$; }", "expected ')', found ';'"),
    ("fn f() { let a = 1 & 2 $| 3; }", "'&' and '|' need parentheses to say which comes first"),
    ("fn f() { let a = 1 + 2 $<< 3; }", "'+' and '<<' need parentheses to say which comes first"),
    (
        "fn f() { let a = true && false $|| true; }",
        "'&&' and '||' need parentheses to say which comes first",
    ),
    ("fn f() { let a = 1 < 2 $< 3; }", "'<' and '<' need parentheses to say which comes first"),
    ("fn f() { let a = $012; }", "'012' is not a number: leave out the leading zero"),
    (
        "fn f() { let a = $1.5u; }",
        "'1.5u' is not a number: the suffixes are i and u for integers, and f and h for floats",
    ),
    ("fn f() { let a = $2147483648i; }", "2147483648i cannot be represented as i32"),
    ("fn f() { let a = $1e39f; }", "1e39f cannot be represented as f32"),
    (
        "fn f() { let a = $0x1.00000001p0f; }",
        "0x1.00000001p0f cannot be represented exactly as f32",
    ),
    (
        "fn f() { let a = true $? 1 : 2; }",
        "unexpected '?': WGSL has no '?:'; use select(if_false, if_true, condition)",
    ),
    ("$#define A 1", "unexpected '#': WGSL has no preprocessor; a file can use `import` and `@if`"),
    ("fn f() { let $class = 1; }", "expected a name, found the reserved word 'class'"),
    ("fn f() { let $__a = 1; }", "a name must not start with two underscores"),
    ("fn f() { let a$; }", "expected '=' and the value of this 'let', found ';'"),
    ("fn f() { $float a = 1; }", "expected '='; to declare a variable, write 'var a: float'"),
    ("fn f() { var a = 1; let b = a$++; }", "'++' is a statement of its own in WGSL"),
    (
        "fn f() { loop { $break if true; } }",
        "'break if' must be the last statement of a 'continuing' block",
    ),
    ("fn f() { $continuing {} }", "'continuing' must be the last statement of a 'loop'"),
    ("fn f() { @$align(4) let a = 1; }", "this statement takes no attributes"),
    ("$let a = 1;", "'let' is for functions; at module scope, use 'const'"),
    ("struct $S {}", "a struct needs at least one member"),
    ("fn f() {} $enable f16;", "a directive must come before all declarations"),
    ("fn f() { $/* a /* b */", "this comment is never closed: '*/' is missing"),
    ("fn f() ${", "expected a statement or '}', but the file ends"),
    ("$\ufefffn f() {}", "a byte order mark is not WGSL; decode the text as 'utf-8-sig'"),
    ("fn f() {$\0}", "the source holds a NUL character; if it is UTF-16, save it as UTF-8"),
]


@pytest.mark.parametrize(("marked", "message"), SYNTAX)
def test_message_and_place(marked, message):
    assert_error(marked, message)

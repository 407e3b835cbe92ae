"""What is said of expressions and statements. `$` marks where the caret must be."""

import pytest

from wgsl import assert_error

EXPRESSIONS = [
    (
        "fn f() { let a = 1i $+ 1u; }",
        "the operator '+' does not take i32 and u32; WGSL converts nothing by itself, so "
        "convert one side",
    ),
    (
        "fn f() { let a = 1u $<< 1i; }",
        "the operator '<<' does not take u32 and i32; a shift count is u32",
    ),
    (
        "fn f() { let a = vec2(true) $&& vec2(true); }",
        "the operator '&&' does not take vec2<bool> and vec2<bool>; for vectors, use '&'",
    ),
    ("fn f() { let a = $-1u; }", "the operator '-' does not take u32"),
    (
        "fn f() { let a: f32 = $1i; }",
        "the value of 'a' must be f32, not i32; convert it with f32(...)",
    ),
    ("fn f() { let a: u32 = $-1; }", "the value -1 cannot be represented as u32"),
    (
        "fn f() { let a = 1; let b = a $/ 0; }",
        "integer division by zero: the divisor of '/' is or holds 0",
    ),
    ("fn f() { let a = $vec3f(1, 2); }", "vec3<f32> has 3 components, and is given 2"),
    ("fn f() { let a = $vec2f(1i, 2i); }", "vec2<f32> cannot be made from (i32, i32)"),
    ("fn f() { let a = vec2f().$z; }", "'z' reaches past the last component of vec2<f32>"),
    (
        "fn f() { let a = vec2f().$xg; }",
        "'xg' is no swizzle: use up to four of 'xyzw', or up to four of 'rgba'",
    ),
    (
        "fn f() { let a = array(1, 2)[$2]; }",
        "index 2 is out of bounds: array<abstract-int, 2> takes from 0 to 1",
    ),
    (
        "struct S { speed: f32 } fn f(s: S) { let a = s.$sped; }",
        "S has no member 'sped'; did you mean 'speed'?",
    ),
    ("fn f() { let a = $sin(1i); }", "sin does not take (i32)"),
    (
        "fn f() { let a = $bitcast<vec2u>(1f); }",
        "bitcast cannot turn f32 into vec2<u32>: sizes differ",
    ),
    ("fn f() { var v = vec2f(); let p = $&v.x; }", "a vector's component has no address"),
    ("fn f() { let a = 1; let p = $&a; }", "'&' needs a variable or a part of one, not a value"),
    (
        "fn g(p: ptr<function, i32>) {} fn f() { var a = 1; g($a); }",
        "the argument 'p' of 'g' must be ptr<function, i32, read_write>, not i32; take its "
        "address with '&'",
    ),
    ("fn g() {} fn f() { let a = $g(); }", "'g' returns no value"),
    (
        "var<workgroup> a: atomic<u32>; fn f() { let b = $a; }",
        "an atomic is used only through built-ins, such as atomicLoad(&x)",
    ),
    ("fn g() -> i32 { return 1; } const a = $g();", "'g' can be called only in a function's body"),
    (
        "fn f() { let a = $subgroupAdd(1); }",
        "subgroupAdd needs 'enable subgroups;' at the top of the file",
    ),
    ("const_assert $1 > 2;", "this assertion is false"),
]

STATEMENTS = [
    ("fn f() { let a = 1; $a = 2; }", "'a' is a let, which cannot change; only a 'var' can"),
    (
        "@group(0) @binding(0) var<storage> a: u32; fn f() { $a = 1; }",
        "this storage memory is read-only; declare it var<storage, read_write>",
    ),
    (
        "fn f() { var v = vec2f(); v.$xx = vec2f(); }",
        "a swizzle that is assigned to must not repeat a component",
    ),
    ("fn f() { var a = 1.0; $a++; }", "'++' needs an integer, not f32"),
    ("fn f() { var a = 1.0; $a *= vec2f(); }", "the result of '*=' must be f32, not vec2<f32>"),
    ("fn f() { $sin(1.0); }", "the result of 'sin' must be used; assign it to '_'"),
    (
        "fn f() { if $1 {} }",
        "a condition must be bool, not abstract-int; convert it with bool(...)",
    ),
    ("fn f() { $break; }", "'break' must be in a loop or a switch"),
    ("fn f() { $loop {} }", "this loop never ends: it has no 'break' and no 'return'"),
    (
        "fn f() { loop { break; continuing { $return; } } }",
        "'return' cannot be used in a 'continuing' block",
    ),
    (
        "fn f() { loop { if true { break; } continue; let a = 1; continuing { _ = $a; } } }",
        "'continuing' uses 'a', but a 'continue' skips its declaration",
    ),
    ("fn f() { $switch 1 { case 1 {} } }", "a switch needs exactly one 'default'"),
    ("fn f() { switch 1 { case 1, $1, default {} } }", "the case 1 appears twice"),
    ("fn f() { switch 1u { case $1i, default {} } }", "this case is i32, in a switch on u32"),
    ("fn f() -> i32 { if true { return 1; } $}", "'f' can reach its end without returning i32"),
    ("fn f() { $return 1; }", "this function has no return type, so it cannot return a value"),
]


@pytest.mark.parametrize(("marked", "message"), EXPRESSIONS + STATEMENTS)
def test_message_and_place(marked, message):
    assert_error(marked, message)

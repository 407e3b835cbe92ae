import pytest

from shaderbuild import check
from wgsl import errors_of, module_of


def value_of(expression, prefix=""):
    (variable,) = module_of(f"{prefix} var<private> v = {expression};").variables
    return variable.store.name, variable.initializer.value


@pytest.mark.parametrize(
    ("text", "type", "value"),
    [
        ("0x1f", "i32", 31),
        ("0XFFFFFFFFu", "u32", 2**32 - 1),
        ("-2147483648", "i32", -(2**31)),
        ("1f", "f32", 1.0),
        ("01.5", "f32", 1.5),
        (".5e+1", "f32", 5.0),
        ("1.e2h", "f16", 100.0),
        ("0x1.8f", "f32", 1 + 0x8F / 256),
        ("0x.8p1f", "f32", 1.0),
        ("0x1p-149f", "f32", 2.0**-149),
        ("0.1", "f32", 0.10000000149011612),
    ],
)
def test_numbers(text, type, value):
    assert value_of(text, "enable f16;") == (type, value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7 - 2 - 1", 4),
        ("7 - 2 * 3 % 4", 5),
        ("3--2", 5),
        ("- -2", 2),
        ("1 + 1 == 2 && 1 << 2 > 3", True),
        ("a < b || c > d", True),
        ("(a < b) == (c > d)", False),
        ("array(a < b, (c > d))[0]", True),
        ("array<i32, (8 >> 2)>(5, 6)[1]", 6),
        ("array<i32, 1 << 1>(5, 6)[1]", 6),
        ("array<vec2<i32>, select(1, 2, 2 >= 1)>()[1].x", 0),
        ("vec2</* > */i32,>(1, 2,).y", 2),
    ],
)
def test_precedence_and_template_lists(text, value):
    names = "const a = 1; const b = 2; const c = 3; const d = 4;"
    assert value_of(text, names)[1] == value


def test_a_template_list_wins_over_two_comparisons():
    (error,) = errors_of("fn f(a: i32, b: i32) { _ = array(a < b, b > (a)); }")
    assert error.message == "'a' takes no template arguments"


def test_a_template_list_may_end_in_an_assignment():
    assert (
        check("fn f() { var a: array<vec2<i32>,1>=array(vec2(1)); var b: vec2<i32>=a[0]; }") == []
    )


@pytest.mark.parametrize(
    "name", ["Δέλτα", "朝焼け", "_0", "𐰓𐰏𐰇", "re\u0301sume\u0301", "vec3", "read"]
)
def test_names(name):
    assert module_of(f"var<private> {name}: f32;").variables[0].name == name


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r", "\v", "\f", "\x85", "\u2028", "\u2029"])
def test_every_line_break_ends_a_comment(line_break):
    (error,) = errors_of(f"// a comment{line_break}\u200econst a = b;")
    assert (error.line, error.column) == (2, 12)


def test_several_syntax_errors_are_reported():
    source = "fn f() {\n  let a = 1\n  let b = ;\n}\nstruct S { a f32 }\nfn g() { ) }\n"
    assert [error.line for error in errors_of(source)] == [2, 3, 5, 6]

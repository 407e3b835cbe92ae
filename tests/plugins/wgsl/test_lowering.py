"""What the IR looks like, and what the front end works out on the way."""

from textwrap import dedent

import pytest

from shaderbuild import ShaderError, check, ir
from wgsl import errors_of, module_of

BUMP = "var<private> n: i32; fn bump() -> i32 { n++; return n; }"


def body_of(statements, prefix=BUMP):
    text = ir.to_text(module_of(f"{prefix} fn f() {{ {statements} }}"))
    return dedent(text[text.index("fn f(") :].partition("\n")[2].rpartition("}")[0]).strip()


def test_declarations_come_in_any_order():
    module = module_of("fn f() -> A { return g(); } fn g() -> A { return A(); } alias A = i32;")
    assert [function.name for function in module.functions] == ["g", "f"]


def test_a_local_name_is_no_use_of_the_global_that_it_hides():
    module = module_of("fn g() { let f = 1; _ = f; } fn f() { g(); }")
    assert [function.name for function in module.functions] == ["g", "f"]


def test_a_declaration_that_starts_again_reports_once():
    source = "fn g() { let f = 1; } fn f() { _ = nothing; g(); }"
    assert [error.message for error in errors_of(source)] == ["'nothing' is not declared"]


def test_each_statement_reports_but_a_failed_name_stays_quiet():
    source = "const k = 1 / 0;\nfn f() {\nlet a = b;\nlet c = a + k;\nif 1 {\n_ = d;\n}\n}"
    assert [error.line for error in errors_of(source)] == [1, 3, 5, 6]


def test_entry_points_keep_their_order():
    source = "@fragment fn b() { let a = 1; } @fragment fn a() {}"
    assert [entry.name for entry in module_of(source).entry_points] == ["b", "a"]


def test_overrides_without_an_id_get_the_free_ones():
    module = module_of("override a = c; @id(1) override b = 1; override c = 2;")
    assert {each.name: each.id for each in module.overrides} == {"a": 0, "b": 1, "c": 2}


def test_an_array_length_over_overrides_is_a_hidden_one():
    (variable,) = module_of("override n = 2; var<workgroup> a: array<f32, n * 2>;").variables
    assert variable.store.length.id == -1
    assert ir.evaluate(variable.store.length, {}) == 4


def test_a_constant_cuts_off_evaluation_but_not_type_checking():
    assert check("const a = false && 1 / 0 == i32(5000000000);") == []
    assert errors_of("const a = false && 1i == 1u;")
    assert errors_of("const a = true && 1 / 0 == 0;")
    assert errors_of("override b = true; const a = false && b;")


def test_an_unknown_diagnostic_rule_is_a_warning():
    (warning,) = check("diagnostic(off, derivative_uniformty); diagnostic(off, vendor.rule);")
    assert warning.severity == "warning"
    assert warning.message.endswith("did you mean 'derivative_uniformity'?")


@pytest.mark.parametrize("name", ["i16", "u16", "i64", "u64", "f64"])
def test_extra_scalars(name):
    source = f"var<private> v = vec2<{name}>(1, 2) * 3 + {name}(1u);"
    assert module_of(source, extra_scalars=True).variables[0].initializer.value == (4, 7)
    with pytest.raises(ShaderError):
        module_of(source)


@pytest.mark.parametrize(
    ("function", "effects"),
    [
        ("fn f() -> i32 { var a = n; let p = &a; *p += 1; return a; }", False),
        ("fn f(p: ptr<function, i32>) -> i32 { return *p; }", False),
        ("fn f(p: ptr<function, i32>) { let q = p; *q = 1; }", True),
        ("fn f() { let p = &n; *p = 1; }", True),
        ("fn f() { _ = bump(); }", True),
        ("fn f() { discard; }", True),
        ("fn f() { workgroupBarrier(); }", True),
    ],
)
def test_effects(function, effects):
    assert module_of(f"{BUMP} {function}").functions[-1].effects is effects


def test_only_what_an_effect_could_change_is_saved():
    assert body_of("let k = 1; let a = vec3(k, n, bump());").split("\n") == [
        "let k = 1",
        "let tmp = n",
        "let bump_result = bump()",
        "let a = vec3<i32>(k, tmp, bump_result)",
    ]


def test_a_let_takes_an_effect_as_it_is():
    assert body_of("let a = bump(); _ = bump();").split("\n") == ["let a = bump()", "_ = bump()"]


@pytest.mark.parametrize("value", ["2147483647 + 1", "1e308", "vec2(1e308)", "array(1 << 40)"])
def test_a_phony_assignment_leaves_an_abstract_value_abstract(value):
    assert check(f"fn f() {{ _ = {value}; }}") == []

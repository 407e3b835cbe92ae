import pytest

import shaderbuild


def errors(source):
    try:
        shaderbuild.check(source)
    except shaderbuild.ShaderError as error:
        assert all("aliased" in each.message for each in error.diagnostics), error
        return error.diagnostics
    return []


@pytest.mark.parametrize(
    ("body", "refused"),
    [
        ("_ = *a + *b;", False),
        ("_ = a; _ = &*b;", False),
        ("*a = 1;", False),
        ("*a = *b;", True),
        ("(*b)++; _ = *a;", True),
        ("let c = &*a; let d = c; *d = *b;", True),
        ("put(b); put(a);", True),
        ("loop { continuing { *a = *b; break if true; } }", True),
        ("return; *a = *b;", True),
    ],
)
def test_two_pointers_into_one_variable(body, refused):
    source = f"""
        fn put(p: ptr<function, i32>) {{ *p = 1; }}
        fn f(a: ptr<function, i32>, b: ptr<function, i32>) {{ {body} }}
        fn main() {{ var x: array<i32, 2>; var y: i32; let p = &x; f(&p[0], &#); }}"""
    assert bool(errors(source.replace("#", "x[1]"))) == refused
    assert not errors(source.replace("#", "y"))


@pytest.mark.parametrize(
    ("type", "body", "refused"),
    [
        ("i32", "_ = *p + x;", False),
        ("i32", "x = 1;", False),
        ("i32", "*p = 1; _ = &x;", False),
        ("i32", "*p = x;", True),
        ("i32", "x = *p;", True),
        ("i32", "x = 1; *p = 2;", True),
        ("i32", "*p = workgroupUniformLoad(&x);", True),
        ("i32", "var a: array<i32, 2>; let q = &a[x]; *p = 1;", True),
        ("vec2i", "x = p.yx;", True),
        ("atomic<i32>", "_ = atomicLoad(p) + atomicLoad(&x);", False),
        ("atomic<i32>", "atomicStore(p, atomicLoad(&x));", True),
        ("atomic<i32>", "atomicAdd(&x, atomicLoad(p));", True),
    ],
)
def test_a_pointer_to_a_variable_that_the_callee_names(type, body, refused):
    source = f"""
        var<workgroup> x: {type};
        var<workgroup> y: {type};
        fn inner(p: ptr<workgroup, {type}>) {{ {body} }}
        fn outer(p: ptr<workgroup, {type}>) {{ inner(p); }}
        fn main() {{ outer(&#); }}"""
    assert bool(errors(source.replace("#", "x"))) == refused
    assert not errors(source.replace("#", "y"))


def test_the_error_shows_both_accesses():
    (error,) = errors("""var<private> total: i32;
        fn read() -> i32 { return total; }
        fn add(p: ptr<private, i32>) { *p = read() + 1; }
        fn main() { add(&total); }""")
    assert [(each.line, each.message.partition(";")[0]) for each in (error, *error.notes)] == [
        (4, "this points into 'total', which 'add' also uses by name"),
        (3, "'p' is written here"),
        (2, "'total' is read here"),
    ]


def test_one_conflict_is_found_among_many_variables():
    levels = "".join(
        f"var<private> v{n}: i32; fn f{n + 1}() {{ f{n}(); clear(&v{n}); }}\n" for n in range(99)
    )
    source = f"""fn clear(p: ptr<private, i32>) {{ *p = 0; }} fn f0() {{}} var<private> spare: i32;
        {levels} fn peek(p: ptr<private, i32>) -> i32 {{ f99(); return *p; }}
        fn main() {{ _ = peek(&spare) + peek(&v70); }}"""
    (error,) = errors(source)
    assert [(each.line, each.message) for each in error.notes] == [
        (101, "'p' is read here"),
        (72, "'v70' is written here"),
    ]

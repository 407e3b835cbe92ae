import pytest

import shaderbuild

GLOBALS = """
enable subgroups;
@group(0) @binding(0) var<uniform> same: u32;
@group(0) @binding(1) var<storage, read_write> data: array<u32>;
@group(0) @binding(2) var<storage> table: array<u32>;
@group(0) @binding(3) var image: texture_storage_2d<r32uint, read_write>;
var<workgroup> tile: array<u32, 4>;
var<workgroup> count: atomic<u32>;
fn sync() -> bool { workgroupBarrier(); return true; }
fn need(a: u32) { if a == 0 { sync(); } }
fn need_contents(p: ptr<function, u32>) { need(*p); }
fn first(a: u32, b: u32) -> u32 { return a; }
fn copy(p: ptr<function, u32>, a: u32) { *p = a; }
fn clear(p: ptr<function, u32>) -> bool { *p = 0; return true; }
fn spoil(p: ptr<function, u32>) { if same == 0 { *p = data[0]; return; } *p = 0; }
fn read_tile(p: ptr<workgroup, u32>) -> u32 { return workgroupUniformLoad(p); }
"""


def diagnostics(source):
    try:
        return shaderbuild.check(source)
    except shaderbuild.ShaderError as error:
        return error.diagnostics


def is_uniform(body, inputs="@builtin(local_invocation_index) id: u32"):
    found = diagnostics(f"{GLOBALS} @compute @workgroup_size(8) fn main({inputs}) {{ {body} }}")
    assert all("uniform" in each.message for each in found), found
    return not found


@pytest.mark.parametrize(
    "body",
    [
        # Control flow.
        "if # == 0 { sync(); }",
        "if # == 0 {} else if same == 1 {} else { sync(); }",
        "if # == 0 { return; } sync();",
        "_ = # == 0 && sync();",
        "_ = same == 0 || # == 0 || sync();",
        "switch # { default { sync(); } }",
        "switch same { case 0 { if # == 0 { break; } sync(); } default {} }",
        "for (var i = 0u; i < #; i++) { sync(); }",
        "loop { sync(); if # == 0 { break; } }",
        "loop { sync(); continuing { break if # == 0; } }",
        "loop { if # == 0 { continue; } continuing { sync(); break if true; } }",
        "while same == 0 { if # == 0 { return; } } sync();",
        # Variables.
        "var x = 0u; if # == 0 { x = 1; } need(x);",
        "var x = #; if same == 0 { x = 1; } need(x);",
        "var x = #; x += 1; need(x);",
        "var v = vec2(#); v.x = 0; need(v.x);",
        "var v = vec3(#); v.xy = vec2(0); need(v.x);",
        "var v = vec2u(); v[#] = 1; need(v.x);",
        "var x = 0u; var y = 0u; while same == 0 { need(x); x = y; y = #; }",
        "var x = 0u; while same == 0 { while same == 1 { need(x); } x = #; }",
        "var x = 0u; loop { if same == 0 { break; } x = #; } need(x);",
        "var x = 0u; loop { x = #; if same == 0 { break; } x = 0; } need(x);",
        "var x = 0u; while same == 0 { need(x); x = #; if same == 1 { continue; } x = 0; }",
        "var x = 0u; switch same { default { x = #; if same == 0 { break; } x = 0; } } need(x);",
        # Pointers and calls.
        "var x = 0u; let p = &x; *p = #; need(x);",
        "var i = #; let p = &table[i]; i = 0; need(*p);",
        "var v = vec2(#); let p = &v; need(p.yx.x);",
        "need(first(#, id));",
        "var x = #; need_contents(&x);",
        "var x = id; copy(&x, #); need(x);",
        "var a = array(#, 0); copy(&a[1], 0); need(a[1]);",
        "var x = #; _ = same == 0 && clear(&x); need(x);",
        "_ = read_tile(&tile[#]);",
        # Subgroups.
        "if # == 0 { _ = subgroupAdd(1); }",
        "_ = subgroupShuffleXor(id, #);",
        "if subgroupMax(#) == 0 { _ = subgroupElect(); }",
    ],
)
def test_verdict_follows_the_value(body):
    assert is_uniform(body.replace("#", "same"))
    assert not is_uniform(body.replace("#", "id"))


@pytest.mark.parametrize(
    "body",
    [
        "if id == 0 { data[0] = 1; } sync();",
        "if same == 0 { return; } else if id == 0 {} sync();",
        "for (var i = 0u; i < id; i++) { if id == 2 { break; } } sync();",
        "switch id { case 0 { break; } default {} } sync();",
        "loop { sync(); if id == 0 { break; } break; }",
        "_ = sync() && id == 0; sync();",
        "return; need(id);",
        "var x = id; x = 0; need(x);",
        "var x = id; if same == 0 { x = 1; } else { x = 2; } need(x);",
        "var x = 0u; if same == 0 { x = id; return; } need(x);",
        "var x = id; loop { x = 0; if same == 0 { break; } x = id; } need(x);",
        "while same == 0 { var x: u32; need(x); x = id; }",
        "var v = vec2(id); v.yx = vec2(0); need(v.x);",
        "need(arrayLength(&data) + table[0] + workgroupUniformLoad(&tile[0]));",
    ],
)
def test_accepted(body):
    assert is_uniform(body)


@pytest.mark.parametrize(
    "value",
    [
        "data[0]",
        "tile[0]",
        "atomicLoad(&count)",
        "textureLoad(image, vec2(0)).x",
        "subgroupAdd(1u)",
    ],
)
def test_source_of_non_uniformity(value):
    assert not is_uniform(f"need({value});")


def test_a_callee_can_spoil_a_variable_on_any_path():
    assert not is_uniform("var x = 0u; spoil(&x); need(x);")


@pytest.mark.parametrize(
    ("builtin", "in_workgroup", "in_subgroup"),
    [
        ("num_subgroups", True, True),
        ("subgroup_size", True, True),
        ("subgroup_id", False, True),
        ("subgroup_invocation_id", False, False),
    ],
)
def test_scopes_of_an_input(builtin, in_workgroup, in_subgroup):
    inputs = f"@builtin({builtin}) n: u32"
    assert is_uniform("need(n);", inputs) == in_workgroup
    assert is_uniform("if n == 0 { _ = subgroupElect(); }", inputs) == in_subgroup


@pytest.mark.parametrize(
    ("directive", "attribute", "severities"),
    [
        ("", "", ["error"]),
        ("diagnostic(off, derivative_uniformity);", "", []),
        ("diagnostic(off, subgroup_uniformity);", "", ["error"]),
        ("diagnostic(info, derivative_uniformity);", "", ["info"]),
        ("", "@diagnostic(warning, derivative_uniformity)", ["warning"]),
        (
            "diagnostic(off, derivative_uniformity);",
            "@diagnostic(error, derivative_uniformity)",
            ["error"],
        ),
    ],
)
def test_the_filter_around_the_built_in_decides(directive, attribute, severities):
    found = diagnostics(f"""{directive}
        {attribute} fn slope(x: f32) -> f32 {{ return dpdx(x); }}
        @diagnostic(off, derivative_uniformity)
        @fragment fn main(@location(0) x: f32) {{ if x > 0 {{ _ = slope(x); }} }}""")
    assert [each.severity for each in found] == severities


def test_discard_keeps_control_flow_uniform():
    assert not diagnostics(
        "@fragment fn f(@location(0) x: f32) { if x > 0 { discard; } _ = dpdx(x); }"
    )


def test_an_error_leads_to_where_the_value_came_from():
    (error,) = diagnostics("""var<private> seed: u32;
        fn next() -> u32 { return seed; }
        fn sync() { workgroupBarrier(); storageBarrier(); }
        @compute @workgroup_size(8) fn main() {
            var n = 0u;
            n += next();
            if n > 3 { sync(); sync(); }
        }""")
    assert [(each.line, each.message) for each in (error, *error.notes)] == [
        (3, "'workgroupBarrier' must be called in control flow that is uniform"),
        (7, "so 'sync' must be called in uniform control flow"),
        (7, "control flow depends on this value"),
        (6, "'n' may become non-uniform here"),
        (6, "the result of 'next' may differ between invocations"),
        (2, "'seed' can be written while the shader runs, so it may differ between invocations"),
    ]


def test_long_chains():
    assert not is_uniform("need(id" + " + same" * 5000 + ");")
    assert not is_uniform("if id == 0 {}" + " else if same == 1 {}" * 1000 + " else { sync(); }")
    assert is_uniform("var x = 0u; loop {" + "x++; if x == same { break; }" * 2000 + "sync(); }")
    assert is_uniform("var x = 0u;" + "while x == 0 { x++;" * 100 + "sync();" + "}" * 100)


def test_a_long_explanation_keeps_both_ends():
    steps = "".join(f"var x{n + 1} = x{n};" for n in range(3000))
    (error,) = diagnostics(
        f"@fragment fn f(@location(0) x0: f32) {{ {steps} if x3000 > 0 {{ _ = dpdx(x0); }} }}"
    )
    assert len(error.notes) == 9
    assert error.notes[-1].message == "the input 'x0' may differ between invocations"

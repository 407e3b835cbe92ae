from shaderbuild import ir
from shaderbuild.pipeline.host import default_host
from shaderbuild.pipeline.shader import Shader
from shaderbuild.testing.auto.influence import trace_influence
from shaderbuild.testing.auto.inputs import Key


def causes_of(body, functions=""):
    """Those of each comparison, by its text."""
    source = f"""struct U {{ a: vec4f, n: u32, m: u32 }}
        @group(0) @binding(0) var<uniform> u: U;
        override LIMIT = 6u;
        {functions}
        @compute @workgroup_size(1) fn main() {{ {body} }}"""
    module = Shader.from_bytes(default_host(), "a.wgsl", source.encode())._copy("main")[1]
    causes = trace_influence(module, {}).causes
    return {ir.to_text(node): each for node, each in causes.items() if isinstance(node, ir.Expr)}


def test_a_component_is_followed_through_variables_pointers_and_calls():
    functions = "fn put(p: ptr<function, vec2f>, v: vec4f) { (*p).y = v.z * 2; }"
    causes = causes_of("var r = u.a.xy; put(&r, u.a); if r.y > 7 {}", functions)["r.y > 7.0"]
    assert (causes.inputs, causes.limits) == ([Key("u.a", 2)], [7])
    assert set(causes.constants) == {2, 7}


def test_a_store_replaces_what_a_variable_held_unless_it_may_not_run():
    causes = causes_of("var r = u.n; r = u.m; if r == 1 { r = u.n; } if r == 2 {}")
    assert causes["r == 1u"].inputs == [Key("u.m")]
    assert set(causes["r == 2u"].inputs) == {Key("u.m"), Key("u.n")}


def test_a_counter_depends_on_its_loops_end_and_an_override_is_a_constant():
    causes = causes_of("for (var i = 0u; i < u.n; i++) { if i == LIMIT + 1 {} }")
    (inner,) = [each for text, each in causes.items() if "LIMIT" in text]
    assert inner.inputs == [Key("u.n")] and 7 in inner.limits


def test_calls_that_double_at_each_level_are_not_all_followed():
    chain = "".join(
        f"fn f{n + 1}(x: u32) -> u32 {{ return f{n}(x) + f{n}(x); }}" for n in range(30)
    )
    causes = causes_of("if f30(u.n) == 1 {}", "fn f0(x: u32) -> u32 { return x; }" + chain)
    assert [each.inputs for each in causes.values()] == [[Key("u.n")]]

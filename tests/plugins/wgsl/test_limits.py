"""Large sources translate. Past a limit comes an error, in the compiled build too."""

import pytest

from gpu import run_wgsl
from shaderbuild import ShaderError, check, ir, translate
from shaderbuild_wgsl.reader import limits
from transforming import transformed
from wgsl import errors_of

FAR = 100_000


def shader(body, prefix=""):
    return f"""{prefix}
        @group(0) @binding(0) var<storage, read_write> out: array<i32, 2>;
        @compute @workgroup_size(1) fn main() {{ let x = out[0]; {body} }}"""


def answer(body, x, prefix=""):
    return run_wgsl(shader(body, prefix), {"out": [x, 0]})["out"][1]


def test_a_sum_of_5000_terms():
    assert answer(f"out[1] = {' + '.join(['x'] * 5000)};", 3) == 15000


def test_a_long_short_circuit():
    condition = " && ".join(f"x != {number}" for number in range(1, 400))
    assert answer(f"out[1] = i32({condition});", 0) == 1


def test_a_long_sum_of_overrides():
    prefix = f"override k = 2; override total = {' + '.join(['k'] * 5000)};"
    assert answer("out[1] = total;", 0, prefix) == 10000


@pytest.mark.parametrize("selector", ["x", "touch()"])
def test_1000_else_ifs(selector):
    chain = " else ".join(f"if {selector} == {n} {{ out[1] = {n * 2}; }}" for n in range(1001))
    prefix = "var<private> calls: i32; fn touch() -> i32 { calls++; return out[0]; }"
    (translation,) = translate(shader(chain, prefix), "hlsl")
    assert translation.code.count("== 1000") == 1


def test_a_long_chain_of_calls_in_reverse_order():
    functions = "".join(f"fn f{n}() -> i32 {{ return f{n + 1}(); }}" for n in range(10_000))
    source = shader("out[1] = f0();", functions + "fn f10000() -> i32 { return 1; }")
    assert "f10000" in translate(source, "hlsl")[0].code


@pytest.mark.corpus
def test_a_source_of_16_mebibytes():
    line = "accumulated_value = accumulated_value * 3 + x; // one of a great many\n"
    count = (16 << 20) // len(line) + 1
    source = shader(f"var accumulated_value = 1; {line * count} out[1] = accumulated_value;")
    assert translate(source, "hlsl")[0].code.count("\n") > count


def nested(opening, core, closing, depth):
    return opening * depth + core + closing * depth


def test_the_deepest_nesting_translates():
    expression = nested("abs(x + ", "x", ")", limits.EXPRESSION_NESTING - 2)
    body = nested("if x > 0 {", f"out[1] = {expression};", "}", limits.BLOCK_NESTING - 1)
    assert translate(shader(body), "hlsl")[0].code.count("if (") == 127


def test_the_deepest_type_translates():
    structs = "".join(f"struct S{n + 1} {{ a: S{n} }}" for n in range(limits.TYPE_NESTING - 1))
    last = f"S{limits.TYPE_NESTING - 1}"
    prefix = f"struct S0 {{ a: i32 }} {structs}"
    prefix += f"@group(0) @binding(1) var<storage, read_write> s: {last};"
    assert last in translate(shader(f"let t = s; s = {last}(); s = t;", prefix), "hlsl")[0].code


PAST_A_LIMIT = {
    "parentheses": shader(f"_ = {nested('(', 'x', ')', FAR)};"),
    "unary": shader(f"_ = {'!' * FAR}true;"),
    "calls": shader(f"_ = {nested('abs(', 'x', ')', FAR)};"),
    "subscripts": shader(f"_ = {nested('out[', 'x', ']', FAR)};"),
    "swizzles": shader(f"_ = vec2(x){'.xy' * FAR};"),
    "target": shader(f"{'*&' * FAR}out[0] = 1;"),
    "templates": f"alias A = {nested('array<', 'i32', ',1>', FAR)};",
    "blocks": shader(nested("{", "", "}", FAR)),
    "else": shader(nested("if true {} else {", "", "}", FAR)),
    "switches": shader(nested("switch x { default {", "", "}}", FAR)),
    "aliases": "alias A0 = i32;" + "".join(f"alias A{n + 1} = array<A{n}, 1>;" for n in range(999)),
    "structs": "alias S0 = i32;" + "".join(f"struct S{n + 1} {{ a: S{n} }}" for n in range(999)),
    "constants": "const a0 = 1;"
    + "".join(f"const a{n + 1} = array(a{n}, a{n});" for n in range(99)),
    "members": f"struct S {{ {''.join(f'm{n}: i32,' for n in range(16384))} }}",
    "parameters": f"fn f({''.join(f'p{n}: i32,' for n in range(256))}) {{}}",
    "cases": shader(f"switch x {{ case {''.join(f'{n},' for n in range(16383))} default {{}} }}"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_past_a_limit(name):
    (error,) = errors_of(PAST_A_LIMIT[name])
    assert "limit" in error.message


def test_a_source_that_is_too_long():
    assert "limit" in errors_of(" " * (limits.SOURCE_CHARACTERS + 1))[0].message


def test_errors_stop_at_a_limit():
    assert len(errors_of(shader("_ = nothing;" * 1000))) == limits.ERRORS


def test_comments_nest_to_any_depth():
    assert check(nested("/*", "", "*/", FAR)) == []


def test_a_long_chain_of_overrides():
    chain = "".join(f"override k{n + 1} = k{n} + 1;" for n in range(3000))
    (translation,) = translate(shader("out[1] = k3000;", "override k0 = 5;" + chain), "hlsl")
    assert translation.reflection["overrides"][-1]["value"] == 3005


def test_the_uses_of_an_abstract_table_share_one_conversion():
    source = "const T = array(1.5, 2.5); fn f(i: i32) -> f32 { return T[i] + T[i + 1]; }"
    (function,) = transformed([], source).functions
    first, second = [n for n in ir.nodes_in(function.body) if n.type is ir.array(ir.F32, 2)]
    assert first.value is second.value


def test_each_call_may_need_a_copy_of_its_function():
    count = 10_010
    prefix = "".join(f"var<private> v{n}: i32;" for n in range(count))
    prefix += "fn f(p: ptr<private, i32>) {}"
    source = shader("".join(f"f(&v{n});" for n in range(count)), prefix)
    assert len(transformed("specialize_pointer_parameters", source).functions) == count + 1


def test_a_workgroup_too_large_to_count_is_an_error_of_the_pipeline():
    source = "@compute @workgroup_size(65536, 65536) fn main() {}"
    assert check(source) == []
    with pytest.raises(ShaderError, match="fewer than 2"):
        translate(source, "hlsl")

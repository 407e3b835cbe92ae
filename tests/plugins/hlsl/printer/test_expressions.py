import pytest

from gpu import run_wgsl
from hlsl import hlsl


def printed(expression, **options):
    source = f"""
        fn f(a: f32, b: f32, n: u32, i: i32, p: bool, v: vec3f, m: mat2x3f, u: vec2u) {{
            var result = {expression};
        }}"""
    return hlsl(source, **options).code.partition(" result = ")[2].partition(";")[0]


@pytest.mark.parametrize(
    ("wgsl", "expected"),
    [
        ("(a * b) + (a / b) - a", "a * b + a / b - a"),
        ("a - (b - a) * (a + b)", "a - (b - a) * (a + b)"),
        ("a + (b + a)", "a + (b + a)"),
        ("-(-a)", "-(-a)"),
        ("~(-(i / 3))", "~(-(i / 3))"),
        ("a - -1", "a - -1.0f"),
        ("(-v).x", "(-v).x"),
        ("(n | n | n) & (n << 2)", "(n | n | n) & (n << 2u)"),
        ("((n & 1) == 0) == p", "((n & 1u) == 0u) == p"),
        ("(a < b && p) || !(p && p)", "(a < b && p) || !(p && p)"),
        ("vec3(a + b) * 2", "(float3)(a + b) * 2.0f"),
        ("vec2i(u).y", "((int2)u).y"),
        ("v * vec3(0.5)", "v * 0.5f"),
        ("v * vec3(0.0, -0.0, 0.0)", "v * float3(0.0f, -0.0f, 0.0f)"),
        ("clamp(v, vec3(0), vec3(1))", "clamp(v, 0.0f, 1.0f)"),
        ("1i << n", "int(1) << (n & 31u)"),
        ("max(1, i)", "max(1, i)"),
        ("m * vec2(a, b)", "mul(float2(a, b), m)"),
        ("(v * m).x", "mul(m, v).x"),
        ("m * a + m", "m * a + m"),
        ("select(a, b, a < b) * 2", "(a < b ? b : a) * 2.0f"),
        ("select(v, -v, v < v.zyx)", "select(v < v.zyx, -v, v)"),
        ("mix(v, inverseSqrt(v), a)", "lerp(v, rsqrt(v), a)"),
    ],
)
def test_spelling(wgsl, expected):
    assert printed(wgsl) == expected


def test_hlsl_2018_has_no_select():
    assert printed("select(v, -v, v < v.zyx)", hlsl_version=2018) == "v < v.zyx ? -v : v"


def test_both_sides_of_a_select_take_their_derivatives():
    source = """
        @fragment fn main(@location(0) a: f32) -> @location(0) f32 {
            return select(0, dpdx(a), a > 1);
        }"""
    assert "select(a > 1.0f, ddx(a), 0.0f)" in hlsl(source).code


def test_constants_keep_their_names():
    code = hlsl("""
        const SCALE = 2.5f;
        const UP = vec3f(0, 1, 0);
        fn f(a: f32) -> vec3f { return UP * a * SCALE; }""").code
    assert "static const float SCALE = 2.5f;" in code
    assert "return UP * a * SCALE;" in code


def test_nested_conversions_all_happen():
    source = """
        @group(0) @binding(0) var<storage, read_write> v: vec4f;
        @compute @workgroup_size(1) fn main() {
            v = vec4f(vec2f(vec2i(vec2(v.x, v.y))), f32(bool(v.z)), f32(u32(i32(v.w)) >> 28));
        }"""
    assert run_wgsl(source, {"v": [1.5, -2.5, 7, -1]})["v"] == [1, -2, 1, 15]

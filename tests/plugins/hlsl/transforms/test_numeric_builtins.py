import math

import pytest

from gpu import run_wgsl
from hlsl import hlsl, refusal
from transforming import assert_transforms
from wide_hlsl import agrees


def test_small_ones_stay_inline_and_the_rest_are_functions():
    source = "fn f(x: f32, n: u32) -> f32 { return sign(x) + modf(x).fract + f32(abs(n)); }"
    expected = """
        fn modf_f32(e: f32) -> __modf_result_f32 {
          let whole = trunc(e)
          return __modf_result_f32(e - whole, whole)
        }

        fn f(x: f32, n: u32) -> f32 {
          return f32($sign(x)) + modf_f32(x).fract + f32(n)
        }"""
    assert_transforms("numeric_builtins", source, expected)


def mapped(expression, values, type="f32"):
    """The expression of `x`, for each value. It has been through DXIL validation too."""
    source = f"""
        enable f16;
        @group(0) @binding(0) var<storage> given: array<vec2f>;
        @group(0) @binding(1) var<storage, read_write> made: array<f32>;
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
            let x = {type}(given[id.x].x);
            let n = i32(given[id.x].y);
            made[id.x] = f32({expression});
        }}"""
    hlsl(source)
    pairs = [list(each) if isinstance(each, tuple) else [each, 0] for each in values]
    return run_wgsl(source, {"given": pairs}, dispatch=len(values))["made"]


@pytest.mark.parametrize(
    ("type", "values"),
    [("f32", [0, 1, -6, 0.75, 2.0**127, -(2.0**-126)]), ("f16", [0, -6, 65504, 2.0**-14])],
)
def test_frexp_keeps_the_sign(type, values):
    assert mapped("frexp(x).fract", values, type) == [math.frexp(x)[0] for x in values]
    assert mapped("frexp(vec2(x)).exp.y", values, type) == [math.frexp(x)[1] for x in values]


@pytest.mark.parametrize(
    ("type", "pairs"),
    [
        (
            "f32",
            [(0.5, 128), (2.0**-100, 128), (-3, -2), (2.0**120, -126), (0, 128), (1, -(2**31))],
        ),
        ("f16", [(0.5, 16), (-3, -2), (4096, -14)]),
    ],
)
def test_ldexp_is_exact_where_the_power_alone_overflows(type, pairs):
    assert mapped("ldexp(x, n)", pairs, type) == [math.ldexp(*pair) for pair in pairs]


def test_round_takes_halves_to_even():
    assert mapped("round(x)", [0.5, 1.5, 2.5, -2.5, 8388609]) == [0, 2, 2, -2, 8388609]


def test_modf_and_sign():
    assert mapped("modf(x).fract * 100 + modf(x).whole", [-2.25, 3.5]) == [-27, 53]
    assert mapped("sign(x) / 2", [-7, 0, 0.25]) == [-0.5, 0, 0.5]


@pytest.mark.parametrize(
    ("name", "type", "values"),
    [
        ("asinh", "f32", [-1e6, -2, 0, 30]),
        ("asinh", "f16", [-1000, 0.5]),
        ("acosh", "f32", [1, 2, 1e6]),
        ("acosh", "f16", [2, 1000]),
        ("atanh", "f32", [-0.75, 0, 0.5]),
    ],
)
def test_inverse_hyperbolic_functions(name, type, values):
    expected = [getattr(math, name)(x) for x in values]
    assert mapped(f"{name}(x)", values, type) == pytest.approx(expected, rel=1e-3, abs=1e-6)


def test_a_default_and_a_global_can_use_a_function():
    source = """
        override a = 12.0;
        override b = ldexp(a, -4);
        var<private> c = ldexp(b, 3);
        @group(0) @binding(0) var<storage, read_write> seen: f32;
        @compute @workgroup_size(1) fn main() { seen = c; }"""
    hlsl(source, keep_overrides=True)
    assert run_wgsl(source, options={"keep_overrides": True})["seen"] == 6


def test_an_f64_is_never_computed_in_32_bits():
    error = refusal("fn f(x: f64) -> f64 { return exp(x); }", extra_scalars=True)
    assert error.message == "HLSL has no 'exp' for f64"
    source = """
        @group(0) @binding(0) var<storage, read_write> v: vec2<f64>;
        @compute @workgroup_size(1) fn main() { v.x = dot(v, v); }"""
    hlsl(source, extra_scalars=True)
    made = run_wgsl(source, {"v": [2**20, 1]}, options={"extra_scalars": True})
    assert made["v"][0] == 2**40 + 1


def test_f16_vectors_take_scalars():
    expression = "clamp(mix(vec2(x), vec2(8h), 0.25h) * vec2(2h), vec2(0h), vec2(9h)).y"
    assert mapped(expression, [2, 4, -8], "f16") == [7, 9, 0]


def test_an_f16_mix_that_dxc_folds():
    source = """
        enable f16;
        @group(0) @binding(0) var<storage, read_write> seen: vec2h;
        @compute @workgroup_size(1) fn main() {
            var a = vec2(1h);
            seen = mix(a, vec2(3h), a / 2);
        }"""
    assert run_wgsl(source)["seen"] == [2, 2]


def test_the_sign_of_a_16_or_64_bit_integer():
    source = """layout(binding = 0) buffer Data { ivec3 n, small, large; } data;
        void main() {
            data.small = sign(i16vec3(data.n)); data.large = ivec3(sign(i64vec3(data.n)));
        }"""
    keys = "inputs.data.n = [-7, 0, 9]\nexpect.data = { small = [-1, 0, 1], large = [-1, 0, 1] }"
    agrees(source, keys, needs="EXT_shader_explicit_arithmetic_types")

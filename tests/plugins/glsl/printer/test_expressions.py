"""Literals, operators and names."""

import random
import struct

import pytest

from glsl_sources import bound, compute, fragment
from glslang import assert_holds, glsl, run_glsl
from shaderbuild_glsl.writer.keywords import RESERVED
from shaderbuild_glsl.writer.printer.types import shortest
from wgsl import is_wgsl_name


def _float(bits):
    return struct.unpack("<f", struct.pack("<I", bits))[0]


EDGES = [1, 0x007FFFFF, 0x00800000, 0x7F7FFFFF, 0xFF7FFFFF, 0x80000000, 0x3DCCCCCD, 0x4B800001]


def test_float_literals_keep_their_bits():
    generator = random.Random(5)
    words = EDGES + [generator.randrange(0x7F800000) for _ in range(120)]
    body = "".join(f"out[{i}] = {_float(word).hex()}f;" for i, word in enumerate(words))
    source = compute(body, bound(f"<storage, read_write> out: array<f32, {len(words)}>"))
    result = run_glsl(source, {"out": bytes(4 * len(words))})["out"]
    assert list(struct.unpack(f"<{len(words)}I", result)) == words


@pytest.mark.parametrize(
    ("bits", "text"),
    [
        (0x3DCCCCCD, "0.1"),
        (0x80000000, "-0.0"),
        (0x7149F2CA, "1.0e+30"),
        (0x4B800001, "16777218.0"),
    ],
)
def test_float_literals_are_short(bits, text):
    assert shortest(_float(bits)) == text


@pytest.mark.parametrize(
    ("wgsl", "text"),
    [
        ("a - (b - c)", "a - (b - c)"),
        ("(a + b) * -(-c)", "(a + b) * -(-c)"),
        ("a - -1", "a - -1"),
        ("(a + b) & (c | 1)", "(a + b) & (c | 1)"),
        ("a * -2147483648", "a * (-2147483647 - 1)"),
        ("i32((a < b) == (b < c))", "int(a < b == b < c)"),
        ("i32((a < b) | (b < c && c < a))", "int(a < b || (b < c && c < a))"),
        ("select(a, b, a < c) + 1", "(a < c ? b : a) + 1"),
        ("i32(any(!(vec2(a) < vec2(b))))", "int(any(not(lessThan(ivec2(a), ivec2(b)))))"),
        ("i32(all(vec2(a < b) & vec2(b < c)))", "bvec2(uvec2(bvec2(a < b)) & uvec2(bvec2(b < c)))"),
    ],
)
def test_operators(wgsl, text):
    assert_holds(glsl(f"fn f(a: i32, b: i32, c: i32) -> i32 {{ return {wgsl}; }}"), text)


def test_a_derivative_is_never_skipped():
    made = glsl(fragment("return select(v, dpdx(v), (v.x > 0) & (dpdy(v.y) > 0));"))
    assert_holds(made, "vec4 choice = dFdx(v);", "bool(uint(v.x > 0.0) & uint(dFdy(v.y) > 0.0))")


@pytest.mark.parametrize("options", [{"vulkan": True, "version": 460}, {"version": 320}])
def test_reserved_words(options):
    names = ["gl_x", "GL_ES", "a__b", "webgl_a", "traceRayEXT", "varying_at_0", "n" * 2000]
    names += filter(is_wgsl_name, sorted(RESERVED))
    members = ", ".join(f"{name}: f32" for name in names)
    source = f"struct S {{ {members} }}" + "".join(f"fn {name}(s: S) {{}}" for name in names)
    assert "__" not in glsl(source, **options).code


def test_members_keep_the_names_of_functions():
    source = "struct S { distance: f32, length: f32 } fn f(s: S) -> f32 { return s.distance; }"
    assert_holds(glsl(source), "struct S { float distance; float length_1; };")

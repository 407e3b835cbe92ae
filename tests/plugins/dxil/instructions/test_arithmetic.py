"""Operators and intrinsics have Direct3D's meaning. The answers follow from its specification."""

import math

import pytest

from dxc import disassemble
from dxil_runs import assert_words, container, kernel, run_kernel

INF, NAN = math.inf, math.nan
WIDE = "uint64_t W(uint i) { return G(i) | (uint64_t)G(i + 1) << 32; }"
WIDE += "void put2(uint64_t w) { put((uint)w); put((uint)(w >> 32)); }"


@pytest.mark.parametrize(
    ("body", "given", "expected"),
    [
        ("put(G(0) / G(1)); put(G(0) % G(1));", [7, 0], [-1, -1]),
        ("put(G(0) / G(1)); put(G(0) % G(1));", [-1, 10], [429496729, 5]),
        ("put(I(0) / I(1)); put(I(0) % I(1)); put(I(2) % I(3));", [-7, 2, 7, -2], [-3, -1, 1]),
        ("put(G(0) << G(1)); put(G(0) >> G(1)); put(I(0) >> G(1));", [-8, 33],
         [-16, 2**31 - 4, -4]),
        ("for (uint i = 0; i < 5; i++) put((int)F(i));", [NAN, 3e9, -3e9, -1.9, -INF],
         [0, 2**31 - 1, -(2**31), -1, -(2**31)]),
        ("for (uint i = 0; i < 4; i++) put((uint)F(i));", [NAN, 5e9, -2.0, 4e9],
         [0, -1, 0, 4 * 10**9]),
        ("put(asuint((float)I(0))); put(asuint((float)G(0)));", [-1], [-1.0, 2.0**32]),
        ("put(asuint(min(F(0), F(1)))); put(asuint(max(F(1), F(0)))); put(asuint(saturate(F(0))));",
         [NAN, 2.0], [2.0, 2.0, 0.0]),
        ("precise float a = F(0); put(a != F(1)); put(a < F(1)); put(!(a >= F(1)));",
         [NAN, 1.0], [1, 0, 1]),
        ("for (uint i = 0; i < 3; i++) put(isnan(F(i)) + 2 * isinf(F(i)) + 4 * isfinite(F(i)));",
         [NAN, -INF, 1.0], [1, 2, 4]),
        ("put(asuint(round(F(0)))); put(asuint(round(F(1)))); put(asuint(frac(-F(2))));",
         [2.5, 3.5, 0.25], [2.0, 4.0, 0.75]),
        ("put(asuint(F(0) % F(1)));", [-7.5, 2.0], [-1.5]),
        ("put(min(I(0), I(1))); put(min(G(0), G(1))); put(abs(I(0)));", [-3, 2], [-3, 2, 3]),
        ("for (uint i = 0; i < 3; i++) { put(firstbithigh(G(i))); put(firstbithigh(I(i))); }",
         [0, -1, -0x111], [-1, -1, 31, -1, 31, 8]),
        ("put(firstbitlow(G(0))); put(firstbitlow(G(1))); put(countbits(G(1))); "
         "put(reversebits(G(1)));",
         [0, 0x60], [-1, 5, 2, 0x06000000]),
        ("put(f32tof16(F(0))); put(asuint(f16tof32(G(1))));", [-2.0, 0xABCD3C00], [0xC000, 1.0]),
        ("uint4 m = msad4(G(0), uint2(G(1), G(2)), G(3)); put(m.x); put(m.y); put(m.w);",
         [0x04000201, 0x08070605, 0x0C0B0A09, 100], [112, 115, 121]),
        ("put(mad(I(0), I(1), I(2))); put(I(0) < I(1) ? -1 : 0); put(G(0) < G(1));", [-2, 3, 1],
         [-5, -1, 0]),
        ("put(G(0) ? asuint(asfloat(0x7f800001u) ) : asuint(F(1) + 1.#INF));", [0, 1.0], [INF]),
    ],
)  # fmt: skip
@pytest.mark.parametrize("optimization", [0, 3])
def test_32_bits(body, given, expected, optimization):
    assert_words(body, given, expected, optimization=optimization)


@pytest.mark.parametrize(
    ("body", "given", "expected"),
    [
        ("put2(W(0) * W(2)); put2(W(0) / W(4));", [3, 1, 0, 2, 0, 0], [0, 6, -1, -1]),
        ("put2((int64_t)W(0) >> G(2)); put2((int64_t)I(3));", [0, -2, 96, -5], [-2, -1, -5, -1]),
        ("put(firstbithigh(W(0))); put(firstbitlow(W(0))); put(countbits(W(0)));", [0, 6],
         [34, 33, 2]),
        ("put(firstbithigh((int64_t)W(0))); put2(reversebits(W(2)));", [-3, -1, 1, 2],
         [1, 0x40000000, 0x80000000]),
        ("uint a, b; asuint(fma(asdouble(G(0), G(1)), (double)F(2), 0.5L), a, b); put(a); put(b);",
         [0, 0x3FF80000, 3.0], [0, 0x40140000]),
        ("put((int)(F(0) * 4294967296.0L)); put2((uint64_t)F(1));", [-2.0, 2.0**40],
         [-(2**31), 0, 256]),
    ],
)  # fmt: skip
def test_64_bits(body, given, expected):
    assert_words(body, given, expected, WIDE)


@pytest.mark.parametrize(
    ("body", "given", "expected"),
    [
        ("uint16_t a = (uint16_t)G(0); put(a * a); put((int16_t)a >> (int16_t)G(1));", [0xFF00, 4],
         [0, -16]),
        ("put(asuint16((half)F(0) + (half)F(1))); put((int16_t)asfloat16((uint16_t)G(2)));",
         [2048.0, 1.0, 0x7BFF], [0x6800, 32767]),
        ("uint16_t a = (uint16_t)G(0); put(firstbitlow(a)); put(reversebits(a)); "
         "put(countbits(a));",
         [0x10006], [1, 0x6000, 2]),
        ("put(asuint(dot2add(half2(F(0), F(1)), half2(F(1), F(0)), F(2))));", [2.0, 3.0, 0.5],
         [12.5]),
        ("put(dot4add_i8packed(G(0), G(1), I(2))); put(dot4add_u8packed(G(0), G(1), G(2)));",
         [0x000002FF, 0x00000302, 1], [5, 517]),
        ("int4 v = int4(I(0), I(1), I(2), 1); put(pack_u8(v)); put(pack_clamp_u8(v)); "
         "put(pack_clamp_s8(v));", [-1, 300, -200], [0x01382CFF, 0x0100FF00, 0x01807FFF]),
        ("put(unpack_s8s32(G(0)).y); put(unpack_u8u32(G(0)).y); put(unpack_s8s16(G(0)).w);",
         [0x8000FE00], [-2, 254, -128]),
    ],
)  # fmt: skip
def test_16_bits_and_packed_bytes(body, given, expected):
    assert_words(body, given, expected, model="6.6", halves=True)


def test_minimum_precision_has_32_bits_in_memory():
    declarations = "cbuffer C { min16float a; min16int b; min16float c; };"
    body = "put(asuint((float)(a * c))); put(b * (min16int)I(0));"
    keys = {"inputs": {"C": {"registers": [[0x3FC00000, 0xFFFFFFFD, 0x40000000, 0]]}}}
    assert_words(body, [2], [3.0, -6], declarations, keys=keys)


@pytest.mark.parametrize("operator", ["/", "%"])
@pytest.mark.parametrize("given", [[7, 0], [-(2**31), -1]])
def test_a_signed_division_that_has_no_answer_is_undefined(operator, given):
    assert run_kernel(f"put(I(0) {operator} I(1));", given, 1).undefined


@pytest.mark.parametrize(
    ("inner", "cast", "rounds"),
    [
        ("uint j = 0; j < (i & 3); j++", "zext i2", [i % 4 for i in range(11)]),
        ("int j = -4; j != (int)(i << 29) >> 29; j++", "sext i3", [(i + 4) % 8 for i in range(11)]),
    ],
)
def test_a_counter_that_dxc_narrows_wraps_at_its_own_width(inner, cast, rounds):
    body = (
        "for (uint i = 0; i < G(0); i++) {"
        f" uint s = 0; [loop] for ({inner}) s = s * 3 + G(1); put(s); }}"
    )
    assert cast in disassemble(container(kernel(body, each=11)))
    assert_words(body, [11, 2], [3**each - 1 for each in rounds])


@pytest.mark.parametrize("count", [0, 1, 10, 100_000, 0x80000003, 0xFFFFFFFF])
def test_the_closed_form_of_a_sum_keeps_its_33rd_bit(count):
    body = "uint n = G(0), s = 0; for (uint i = 0; i < n; i++) s += i; put(s);"
    assert "mul i33" in disassemble(container(kernel(body, each=1)))
    assert_words(body, [count], [count * (count - 1) // 2])

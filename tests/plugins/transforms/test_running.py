"""The corners that the transforms exist for, run through HLSL and DXC on Vulkan."""

import math
import struct
from itertools import product

import pytest

from dxc import compile_translation
from gpu import run_wgsl
from integer_rules import edges, operate, saturate, width, wrap
from shaderbuild import translate

INTEGERS = ["i32", "u32", "i16", "u16", "i64", "u64"]
BIT_MAPS = [
    *["countOneBits", "countLeadingZeros", "countTrailingZeros"],
    *["firstLeadingBit", "firstTrailingBit", "reverseBits"],
]


def evaluate(parameters, rows, result, expressions):
    """For each row of values for `parameters`, the value of each expression."""
    members = ", ".join(f"{name}: {type}" for name, type in parameters.items())
    lets = " ".join(f"let {name} = rows[id.x].{name};" for name in parameters)
    stores = "\n".join(f"results[id.x][{n}] = {text};" for n, text in enumerate(expressions))
    source = f"""
        enable f16;
        struct Row {{ {members} }}
        @group(0) @binding(0) var<storage> rows: array<Row>;
        @group(0) @binding(1) var<storage, read_write>
        results: array<array<{result}, {len(expressions) + len(expressions) % 2}>>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {{
          {lets}
          {stores}
        }}"""
    buffers = {"rows": [dict(zip(parameters, row, strict=True)) for row in rows]}
    outputs = run_wgsl(source, buffers, dispatch=len(rows), options={"extra_scalars": True})
    return [values[: len(expressions)] for values in outputs["results"]]


def assert_rows(rows, actual, expect):
    wrong = [(row, got, expect(*row)) for row, got in zip(rows, actual, strict=True)]
    assert [each for each in wrong if each[1] != each[2]][:3] == []


@pytest.mark.parametrize("type", INTEGERS)
def test_integer_operators(type):
    rows = [(a, b, wrap("u32", b)) for a, b in product(edges(type), repeat=2)]
    texts = [f"a {op} b" for op in "+-*/%"] + ["a << n", "a >> n", "clamp(a, b, 1)"]
    texts += ["(vec2(b, a) / b).y", "(a % vec3(b)).z", "(vec2(a) << vec2(n)).y", "a % 7"]

    def expect(a, b, n):
        plain = {op: operate(op, type, a, b) for op in [*"+-*/%", "<<", ">>"]}
        again = [plain["/"], plain["%"], plain["<<"], operate("%", type, a, 7)]
        return [*plain.values(), operate("clamp", type, a, b, 1), *again]

    assert_rows(rows, evaluate({"a": type, "b": type, "n": "u32"}, rows, type, texts), expect)


@pytest.mark.parametrize("type", INTEGERS)
def test_bit_counts_and_positions(type):
    rows = [(a,) for a in [*edges(type), *[wrap(type, 3 << n) for n in range(width(type))]]]
    texts = [f"{name}(a)" for name in BIT_MAPS] + [f"{name}(vec2(1, a)).y" for name in BIT_MAPS]
    actual = evaluate({"a": type}, rows, type, texts)
    assert_rows(rows, actual, lambda a: [operate(name, type, a) for name in BIT_MAPS] * 2)


@pytest.mark.parametrize("type", INTEGERS)
def test_bit_fields(type):
    bits = width(type)
    places = [0, 1, 5, bits - 1, bits, bits + 1, 0xFFFFFFFF]
    fixed = [(0, 0), (0, bits), (bits, 0), (3, bits - 3), (0, 5), (4, 8)]
    rows = list(product([edges(type)[-1], wrap(type, ~edges(type)[-1])], places, places))
    texts = ["extractBits(vec2(a), o, c).y", "insertBits(vec2(a), ~vec2(a), o, c).y"]
    for o, c in [("o", "c"), *fixed]:
        texts += [f"extractBits(a, {o}, {c})", f"insertBits(a, ~a, {o}, {c})"]

    def expect(a, o, c):
        return [
            value
            for field in [(o, c), (o, c), *fixed]
            for value in [
                operate("extractBits", type, a, *field),
                operate("insertBits", type, a, ~a, *field),
            ]
        ]

    assert_rows(rows, evaluate({"a": type, "o": "u32", "c": "u32"}, rows, type, texts), expect)


@pytest.mark.parametrize("type", INTEGERS)
@pytest.mark.parametrize("source", ["f32", "f16", "f64"])
def test_conversions_saturate(source, type):
    powers = [2.0**n for n in (15, 16, 31, 32, 63, 64, 100) if source != "f16" or n < 16]
    sizes = [0.0, 0.75, 3.875, 32752.0, 65504.0, *powers]
    rows = [(sign * size,) for size in sizes for sign in (1, -1)]
    actual = evaluate({"x": source}, rows, type, [f"{type}(x)", f"vec2<{type}>(vec2(x)).y"])
    assert_rows(rows, actual, lambda x: [saturate(type, x, source)] * 2)


def test_float_remainder_has_the_sign_of_the_dividend():
    rows = list(product([5.5, -5.5, 0.25, 8.0], [2.0, -2.0, 0.5]))
    actual = evaluate({"a": "f32", "b": "f32"}, rows, "f32", ["a % b", "(vec3(a) % b).z"])
    assert_rows(rows, actual, lambda a, b: [math.fmod(a, b)] * 2)


def test_packing_floats_rounds_halves_up():
    rows = [(x,) for x in (0.0, 0.5, -0.5, 0.25, -0.75, 1.0, -1.0, 7.0, -7.0)]
    formats = {"4x8snorm": "4b", "4x8unorm": "4B", "2x16snorm": "2h", "2x16unorm": "2H"}
    texts = [f"pack{name}(vec4(x, 1, -x, 0).{'xyzw'[: int(name[0])]})" for name in formats]

    def expect(x):
        words = []
        for code in formats.values():
            count, low = int(code[0]), -1 if code[1].islower() else 0
            scale = (1 << 32 // count + low) - 1
            lanes = [math.floor(0.5 + scale * min(1, max(low, e))) for e in (x, 1, -x, 0)[:count]]
            words.append(int.from_bytes(struct.pack("<" + code, *lanes), "little"))
        return words

    assert_rows(rows, evaluate({"x": "f32"}, rows, "u32", texts), expect)


def test_unpacking_floats():
    rows = [(word,) for word in (0, 0x7F80FF01, 0x80007FFF, 0xFFFF8001)]
    formats = {"4x8snorm": "4b", "4x8unorm": "4B", "2x16snorm": "2h", "2x16unorm": "2H"}
    texts = [f"unpack{name}(word)[{n}]" for name in formats for n in range(int(name[0]))]

    def expect(word):
        values = []
        for code in formats.values():
            scale = (1 << 32 // int(code[0]) - code[1].islower()) - 1
            values += [
                max(v / scale, -1) for v in struct.unpack("<" + code, struct.pack("<I", word))
            ]
        return pytest.approx(values, rel=1e-6)

    assert_rows(rows, evaluate({"word": "u32"}, rows, "f32", texts), expect)


def test_packing_integers():
    rows = [([0, 1, -1, 127], 0x7F80FF01), ([128, -128, -129, 255], 0x80808080), ([256] * 4, 0)]
    texts = ["pack4xI8(v)", "pack4xU8(vec4u(v))", "pack4xI8Clamp(v)", "pack4xU8Clamp(vec4u(v))"]
    texts += ["u32(dot4I8Packed(w, 0x80FF0203))", "dot4U8Packed(w, 0x80FF0203)"]
    texts += ["u32(unpack4xI8(w).z)", "unpack4xU8(w).z"]

    def word(lanes):
        return int.from_bytes(bytes(lane & 255 for lane in lanes), "little")

    def expect(v, w):
        signed, unsigned = [struct.unpack(code, w.to_bytes(4, "little")) for code in ("4b", "4B")]
        return [
            *[word(v)] * 2,
            word(min(max(e, -128), 127) for e in v),
            word(min(wrap("u32", e), 255) for e in v),
            wrap("u32", sum(a * b for a, b in zip(signed, (3, 2, -1, -128), strict=True))),
            sum(a * b for a, b in zip(unsigned, (3, 2, 255, 128), strict=True)),
            wrap("u32", signed[2]),
            unsigned[2],
        ]

    assert_rows(rows, evaluate({"v": "vec4i", "w": "u32"}, rows, "u32", texts), expect)


def test_dxc_cannot_assume_that_nothing_overflows():
    """Only the path to DXIL does so, and nothing here runs DXIL. So binaries are compared."""

    def binary(expression, disabled=()):
        source = f"""
            @fragment fn main(@location(0) @interpolate(flat) x: i32) -> @location(0) i32 {{
              return select(x, 7, {expression});
            }}"""
        (translation,) = translate(source, "hlsl", options={"disable_transforms": [*disabled]})
        return compile_translation(translation)

    assert binary("x + 1 > x", ["signed_overflow"]) == binary("x == x")
    assert binary("x + 1 > x") != binary("x == x")


@pytest.mark.parametrize("keep", [False, True])
def test_workgroup_memory_is_zero_after_another_workgroup_used_it(keep):
    source = """
        override rows = 7u;
        struct Cell { count: atomic<u32>, list: array<vec2u, 5> }
        var<workgroup> cells: array<Cell, rows>;
        var<workgroup> one: u32;
        @group(0) @binding(0) var<storage, read_write> seen: atomic<u32>;
        @compute @workgroup_size(rows - 3, 2) fn main(@builtin(local_invocation_id) id: vec3u) {
          if id.x + id.y > 0 { return; }
          var bits = one;
          one = 1;
          for (var i = 0u; i < rows; i++) {
            bits |= atomicExchange(&cells[i].count, 2);
            for (var j = 0; j < 5; j++) { bits |= cells[i].list[j].y; cells[i].list[j].y = 4; }
          }
          atomicOr(&seen, bits);
        }"""
    options = {"keep_overrides": keep}
    assert run_wgsl(source, dispatch=256, options=options)["seen"] == 0


def test_a_store_out_of_bounds_spares_the_neighbours():
    source = """
        struct Data { before: u32, list: array<u32, 2>, after: u32, rest: array<u32> }
        @group(0) @binding(0) var<storage, read_write> data: Data;
        @compute @workgroup_size(1) fn main() {
          data.list[-i32(data.before)] = 5;
          data.list[data.after] += 1;
          data.rest[0x40000000 - data.before] = 8;
        }"""
    data = {"before": 1, "list": [0, 0], "after": 2, "rest": [0, 0, 0]}
    assert run_wgsl(source, {"data": data})["data"] == data | {"list": [0, 6], "rest": [0, 0, 8]}


def test_invocations_meet_again_before_a_barrier_in_continuing():
    source = """
        var<workgroup> total: atomic<u32>;
        @group(0) @binding(0) var<storage, read_write> sums: array<u32>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) me: u32) {
          var round = 0u;
          loop {
            let share = me + round;
            if round == 1 { continue; }
            atomicAdd(&total, share);
            continuing {
              workgroupBarrier();
              sums[me] += atomicLoad(&total) + share;
              workgroupBarrier();
              round++;
              break if round == 3;
            }
          }
        }"""
    assert run_wgsl(source)["sums"] == [6 + 6 + 20 + 3 + 3 * me for me in range(4)]


def test_smoothstep_falls_between_falling_edges():
    rows = [(4.0, 2.0, x) for x in (1.0, 2.5, 3.0, 5.0)]
    actual = evaluate({"a": "f32", "b": "f32", "x": "f32"}, rows, "f32", ["smoothstep(a, b, x)"])
    assert [value for (value,) in actual] == pytest.approx([1, 0.84375, 0.5, 0])


def test_an_initializer_mixes_a_buffer_with_other_memory():
    source = """
        struct Pair { a: i32, b: i32 }
        struct Mixed { n: i32, m: mat2x2f, on: bool }
        var<private> own = Pair(5, 6);
        @group(0) @binding(0) var<uniform> given: i32;
        @group(0) @binding(1) var<storage, read_write> data: array<i32, 2>;
        @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) zero: u32) {
          let mixed = Mixed(given, mat2x2f(f32(zero + 1), 2, 3, 4), zero == 0);
          data[0] = array(own, Pair(data[1], 1))[zero + 1].a;
          data[1] = mixed.n + i32(mixed.m[zero][zero]) + i32(mixed.on);
        }"""
    assert run_wgsl(source, {"given": 20, "data": [0, 9]})["data"] == [9, 22]

import pytest

from dxil_machine import run_dxil
from gpu import run_translation
from hlsl import hlsl
from transforming import assert_transforms, assert_unchanged


def test_halves_go_through_words():
    source = "enable f16; fn f(h: vec2h) -> i32 { return bitcast<i32>(h); }"
    expected = """
        fn i32_from_f16x2(value: vec2<f16>) -> i32 {
          let halves = vec2<u32>(bitcast<vec2<u16>>(value))
          return bitcast<i32>(halves.x | (halves.y << 16u))
        }

        fn f(h: vec2<f16>) -> i32 {
          return i32_from_f16x2(h)
        }"""
    assert_transforms("resizing_bitcasts", source, expected)


def test_one_size_needs_nothing():
    assert_unchanged("resizing_bitcasts", "fn f(x: vec2f) -> vec2i { return bitcast<vec2i>(x); }")


TYPES = ["vec2f", "vec4h", "vec4<i16>", "f64", "i64", "u64"]


@pytest.mark.parametrize("source_type", TYPES)
def test_the_bytes_stay_as_they_are(source_type):
    members = ", ".join(f"m{n}: {type}" for n, type in enumerate(TYPES))
    casts = ", ".join(f"bitcast<{type}>(given)" for type in TYPES)
    source = f"""
        enable f16;
        struct All {{ {members} }}
        @group(0) @binding(0) var<storage> given: {source_type};
        @group(0) @binding(1) var<storage, read_write> all: All;
        @compute @workgroup_size(1) fn main() {{ all = All({casts}); }}"""
    made = hlsl(source, extra_scalars=True)
    data = bytes([0x11, 0xA2, 0x33, 0xB4, 0x55, 0x46, 0x77, 0xC8])
    buffers = {"given": data, "all": bytes(8 * len(TYPES))}
    for run in (run_translation, run_dxil):
        assert run(made, buffers)["all"] == data * len(TYPES)

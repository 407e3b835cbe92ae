import struct

import pytest

from dxil_machine import run_dxil
from wide_hlsl import agrees, hlsl_of, model_of, refusal_of

FLOATS = "EXT_shader_atomic_float EXT_shader_atomic_float2"
WIDE = "EXT_shader_atomic_int64 ARB_gpu_shader_int64"


def test_each_operation_on_a_texel():
    source = """layout(local_size_x = 4) in;
        layout(binding = 0, r32i) uniform iimage2D t;
        layout(binding = 1) buffer Data { ivec4 texel; int old; } data;
        void main() {
            int i = int(gl_LocalInvocationIndex);
            imageAtomicAdd(t, ivec2(0, 0), i); imageAtomicMin(t, ivec2(1, 0), -i);
            imageAtomicMax(t, ivec2(2, 0), 7 - 5 * i); imageAtomicAnd(t, ivec2(3, 0), ~i);
            imageAtomicOr(t, ivec2(4, 0), 8 * i); imageAtomicXor(t, ivec2(5, 0), 1 << i);
            imageAtomicCompSwap(t, ivec2(6, 0), 5 + 9 * i, 6);
            if (i == 0) {
                data.old = imageAtomicExchange(t, ivec2(7, 0), 2);
                data.texel = imageLoad(t, ivec2(8, 0));
                imageStore(t, ivec2(8, 0), ivec4(-1, 2, 3, 4));
            }
        }"""
    keys = """inputs.t = { size = [9, 1], fill = 5 }
        expect.t = [[11, -3, 7, 4, 29, 10, 6, 2, -1]]
        expect.data = { texel = [5, 0, 0, 1], old = 5 }"""
    assert "RWTexture2D<int> t" in agrees(source, keys).code


def test_floats_in_a_buffer_and_in_the_workgroup():
    source = """layout(local_size_x = 4) in;
        layout(binding = 0) buffer Data { float sum, low, high, swapped, total; double d; } data;
        shared float total;
        void main() {
            float x = float(gl_LocalInvocationIndex) - 1.0;
            if (x < 0.0) total = atomicExchange(data.swapped, 0.25);
            barrier();
            atomicAdd(data.sum, x); atomicMin(data.low, x); atomicMax(data.high, x);
            atomicAdd(total, x); atomicAdd(data.d, double(x));
            barrier();
            data.total = total;
        }"""
    before = struct.pack("<6fd", 0.5, 0.5, 0.5, 0.5, 0, 0, 0.5)
    after = run_dxil(hlsl_of(source, needs=FLOATS), {"data": before})["data"]
    assert struct.unpack("<6fd", after) == (2.5, -1, 2, 0.25, 2.5, 0, 2.5)
    assert "DXC cannot compile" in refusal_of(source, needs=FLOATS, vulkan=True)


def test_a_helper_invocation_does_not_try_for_ever():
    source = """layout(binding = 0, r32f) uniform image2D t;
        void main() { imageAtomicAdd(t, ivec2(gl_FragCoord.xy), 1.0); }"""
    assert "|| IsHelperLane()" in hlsl_of(source, "frag", FLOATS).code


def test_64_bits():
    source = """layout(local_size_x = 4) in;
        layout(binding = 0) buffer Data { uint64_t sum, high, swap, total; int64_t low; } data;
        shared uint64_t total;
        void main() {
            uint64_t x = uint64_t(gl_LocalInvocationIndex) << 62;
            if (x == 0ul) total = 1ul;
            barrier();
            atomicAdd(data.sum, 0xFFFFFFFFul); atomicMax(data.high, x); atomicOr(total, x);
            atomicCompSwap(data.swap, x + 1ul, 1ul << 40); atomicMin(data.low, int64_t(x));
            barrier();
            data.total = total;
        }"""
    made = hlsl_of(source, needs=WIDE)
    after = run_dxil(made, {"data": struct.pack("<5Q", 1, 1, 1, 1, 1)})["data"]
    assert struct.unpack("<4Qq", after) == (2**34 - 3, 3 << 62, 1 << 40, 3 << 62 | 1, -(2**63))
    assert model_of(made) == "6.6"
    assert refusal_of(source, needs=WIDE, vulkan=True) == (
        "DXC cannot compile a 64-bit atomic on a buffer to SPIR-V; for Vulkan, go through GLSL"
    )


def test_a_64_bit_texel():
    source = """layout(binding = 0, r64ui) uniform u64image2D t;
        void main() { imageAtomicMax(t, ivec2(1), imageLoad(t, ivec2(0)).x); }"""
    made = hlsl_of(source, needs=WIDE + " EXT_shader_image_int64")
    assert "RWTexture2D<uint64_t> t" in made.code and model_of(made) == "6.6"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            "layout(binding = 0, r32ui) uniform uimage2DMS t;"
            "void main() { imageAtomicAdd(t, ivec2(0), 1, 1u); }",
            "no `imageAtomicAdd(texture, coords, sample_index, value)`",
        ),
        ("shared double d; void main() { atomicAdd(d, 1.0lf); }", "no `atomicFloatAdd`"),
    ],
)
def test_the_rest_is_refused(source, message):
    assert message in refusal_of(source, needs=FLOATS)

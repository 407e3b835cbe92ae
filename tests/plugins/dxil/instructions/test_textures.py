"""What the conformance cases leave out: WGSL's guards keep those in bounds."""

import pytest

from dxil_runs import assert_words, result_of, run_kernel, words_of

ROWS = [[1.0, 2.0], [3.0, 4.0]]


def floats(values, **keys):
    return {"values": values, "format": "r32float", **keys}


@pytest.mark.parametrize("model", ["6.0", "6.6"])
def test_a_load_out_of_bounds_gives_zero(model):
    body = """for (uint i = 0; i < 4; i++)
        put(asuint(t.Load(int3(I(3 * i), I(3 * i + 1), I(3 * i + 2)))));
        put(asuint(t.Load(int3(I(0), I(1), 0), int2(-1, -1))));
        uint w, h, n; t.GetDimensions(G(0), w, h, n); put(w + 10 * n);
        t.GetDimensions(G(3), w, h, n); put(w);"""
    given = [1, 1, 0, 2, 0, 0, 0, -1, 0, 0, 0, 2]
    keys = {"inputs": {"t": floats(ROWS, mips=True)}}
    declarations = "Texture2D<float> t : register(t1);"
    assert_words(body, given, [4.0, 0, 0, 0, 1.0, 21, 0], declarations, keys=keys, model=model)


def test_typed_buffers():
    declarations = "Buffer<float> b : register(t1); RWBuffer<int> c : register(u1);"
    body = """put(asuint(b[G(0)])); put(asuint(b[G(1)])); uint n; b.GetDimensions(n); put(n);
        c[0] = -c[1]; c[G(1)] = 9; int old; InterlockedMin(c[1], -8, old); put(old);"""
    keys = {"inputs": {"b": floats([1.0, 2.0]), "c": {"values": [0, 5]}}}
    run = run_kernel(body, [1, 2], 4, declarations, keys=keys)
    assert (result_of(run), result_of(run, "c")) == (words_of([2.0, 0, 2, 5]), words_of([-5, -8]))


def test_stores_and_atomics_on_a_texture():
    declarations = "RWTexture2D<uint> c : register(u1);"
    body = """c[uint2(G(0), 0)] = 9; InterlockedAdd(c[uint2(0, G(0))], 1);
        uint old; InterlockedCompareExchange(c[uint2(1, 1)], 4, 7, old); put(old);
        InterlockedMax(c[uint2(0, 0)], 0x80000000u);"""
    run = run_kernel(body, [2], 1, declarations, keys={"inputs": {"c": [[1, 2], [3, 4]]}})
    assert (result_of(run), result_of(run, "c")) == ([4], [2**31, 2, 3, 7])


def test_a_gather_with_offsets_that_vary():
    declarations = "Texture2D<float> t : register(t1); SamplerState s;"
    # Only six bits of an offset count, so 65 is 1.
    body = "float4 v = t.GatherRed(s, 0, int2(I(0), I(1))); for (uint i = 0; i < 4; i++) put(v[i]);"
    assert_words(body, [1, 65], [3, 4, 2, 1], declarations, keys={"inputs": {"t": floats(ROWS)}})


def test_arrays_of_textures_and_samplers():
    declarations = "Texture2D<float> t[] : register(t0, space1); SamplerState s[2];"
    body = """uint i = NonUniformResourceIndex(thread);
        put(t[NonUniformResourceIndex(i)].SampleLevel(s[NonUniformResourceIndex(i)], 1.25, 0));"""
    inputs = {
        "t": [floats(ROWS), floats([[5.0, 6.0], [7.0, 8.0]])],
        "s": [{}, {"address": "repeat"}],
    }
    assert_words(body, [], [4, 5], declarations, 2, {"inputs": inputs})


def test_the_standard_sample_positions():
    declarations = "Texture2DMS<float4> t : register(t1);"
    body = """float2 p = t.GetSamplePosition(G(0)); put(asuint(p.x)); put(asuint(p.y));
        put(asuint(t.GetSamplePosition(G(1)).x));"""
    keys = {"inputs": {"t": {"size": [2, 2], "format": "rgba8unorm"}}}
    assert_words(body, [1, 4], [0.375, -0.125, 0.0], declarations, keys=keys)


def test_derivatives_in_a_compute_shader():
    body = "put(ddx_fine(thread * thread * F(0))); put(ddy_coarse(thread * F(0)));"
    assert_words(body, [1.0], [1, 2, 1, 2, 5, 2, 5, 2], threads=4, model="6.6")

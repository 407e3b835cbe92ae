"""Buffers, local arrays and `groupshared` memory, in bounds and out of them."""

import pytest

from dxil_runs import assert_words, result_of, run_kernel, words_of

MODELS = pytest.mark.parametrize("model", ["6.0", "6.2", "6.6"])


def items(**buffers):
    return {"inputs": {name: {"items": words_of(words)} for name, words in buffers.items()}}


@MODELS
def test_a_raw_buffer_is_checked_word_by_word(model):
    body = """uint4 v = given.Load4(G(0)); put(v.x); put(v.y); put(v.z); put(given.Load(G(1)));
        result.Store3(20, uint3(7, 8, 9)); result.Store(G(1), 1);
        uint size; given.GetDimensions(size); put(size);"""
    assert_words(body, [8, -4, 5, 6], [5, 6, 0, 0, 16, 7], model=model)


@MODELS
def test_a_structured_buffer_is_checked_element_by_element(model):
    declarations = "struct S { uint a; float2 b; }; RWStructuredBuffer<S> s : register(u1);"
    body = """put(asuint(s[G(0)].b.y)); put(s[G(1)].a); put(s[G(2)].a); s[G(1)].a = 9;
        s[G(2)].a = 9;
        uint count, stride; s.GetDimensions(count, stride); put(count); put(stride);"""
    # The third element is not whole, and twelve times the last index wraps around to 0.
    given, data = [1, 2, 2**30], [1, 2, 3, 4, 5, 6.0, 7, 8]
    run = run_kernel(body, given, 5, declarations, keys=items(s=data), model=model)
    assert (result_of(run), result_of(run, "s")) == (words_of([6.0, 0, 0, 2, 12]), words_of(data))


def test_a_cbuffer_gives_zero_past_its_end():
    declarations = "cbuffer C { uint4 a[2]; };"
    keys = {"inputs": {"C": {"registers": [[1, 2, 3, 4], [5, 6, 7, 8]]}}}
    assert_words("put(a[G(0)].z); put(a[G(1)].z);", [1, 2], [7, 0], declarations, keys=keys)


def test_a_tbuffer():
    declarations = "tbuffer T : register(t1) { uint4 a; float2 b; };"
    keys = items(T=[1, 2, 3, 4, 5.0, 6.0, 0, 0])
    assert_words("put(a.w); put(asuint(b.y));", [], [4, 6.0], declarations, keys=keys)


def test_counters():
    declarations = """AppendStructuredBuffer<uint> a : register(u1);
        ConsumeStructuredBuffer<uint> c : register(u2);"""
    keys = items(a=[0, 0, 0], c=[10, 20, 30])
    keys["inputs"] |= {"counter.var.a": {"count": 1}, "counter.var.c": {"count": 3}}
    body = "a.Append(c.Consume()); a.Append(c.Consume()); put(1);"
    run = run_kernel(body, [], 1, declarations, keys=keys)
    found = [result_of(run, name) for name in ("a", "counter.var.a", "counter.var.c")]
    assert found == [[0, 30, 20], [3], [1]]


def test_threads_store_the_halves_of_one_word():
    declarations = "RWStructuredBuffer<uint16_t3> h : register(u1);"
    body = "h[thread].zx = h[thread].xz + 1; put(given.Load<uint16_t>(2 * thread));"
    keys = items(h=[0x00020001, 0x00040003, 0x00060005])
    run = run_kernel(body, [0xBBBBAAAA], 1, declarations, 2, keys, model="6.2", halves=True)
    assert result_of(run) == [0xAAAA, 0xBBBB]
    assert result_of(run, "h") == [0x00020004, 0x00070002, 0x00050005]


@pytest.mark.parametrize("place", ["b[0]", "s"])
def test_atomics_keep_their_signs(place):
    declarations = "RWStructuredBuffer<int> b : register(u1); groupshared int s;"
    body = f"""if (thread == 0) {place} = b[0] + 1;
        AllMemoryBarrierWithGroupSync(); InterlockedMin({place}, (int)thread - 2);
        AllMemoryBarrierWithGroupSync(); put({place}); AllMemoryBarrierWithGroupSync();
        InterlockedMax({place}, 1 - (int)thread); AllMemoryBarrierWithGroupSync(); put({place});"""
    assert_words(body, [], [-2, 1] * 4, declarations, 4, items(b=[0]))


def test_exchanges_and_64_bit_atomics():
    declarations = (
        "RWByteAddressBuffer b : register(u1); groupshared uint64_t s; groupshared float f;"
    )
    body = """uint old; b.InterlockedCompareExchange(0, 5, 6, old); put(old);
        b.InterlockedCompareExchange(0, 5, 7, old); put(old);
        uint64_t wide; b.InterlockedAdd64(8, 1, wide); b.InterlockedMin64(16, (int64_t)-2);
        s = wide; InterlockedAdd(s, 2); put((uint)(s >> 32));
        f = 1; float was; InterlockedExchange(f, 2.0, was); put(asuint(was + f));"""
    keys = items(b=[5, 0, -1, 0, 3, 0])
    run = run_kernel(body, [], 4, declarations, keys=keys, model="6.6")
    assert result_of(run) == words_of([5, 6, 1, 3.0])
    assert result_of(run, "b") == words_of([6, 0, 0, 1, -2, -1])


@MODELS
def test_arrays_of_buffers_with_an_index_that_is_not_uniform(model):
    declarations = "ByteAddressBuffer many[3] : register(t5, space900);"
    body = "put(many[NonUniformResourceIndex(2 - thread)].Load(0) + many[1].Load(4));"
    keys = {"inputs": {"many": [{"items": [1]}, {"items": [2, 10]}, {"items": [3]}]}}
    assert_words(body, [], [13, 12, 11], declarations, 3, keys, model=model)


@pytest.mark.parametrize("optimization", [0, 3])
def test_nested_arrays_and_structs(optimization):
    declarations = """struct S { float a; uint b[2]; double c; }; groupshared S g[2];
        static const float table[2][2] = {{1, 2}, {1.#INF, 4}}; static uint kept[3] = {7, 8, 9};"""
    body = """S l[2] = (S[2])0; l[G(0)].b[G(0)] = 5; g[G(0)].b[1] = l[1].b[1]; g[1].c = 2.5;
        kept[G(0)] += g[1].b[G(0)]; put(kept[G(0)]); put((uint)(g[G(0)].c * 2));
        put(asuint(table[G(0)][0])); put(asuint(table[0][G(0)]));"""
    assert_words(body, [1], [13, 5, float("inf"), 2.0], declarations, optimization=optimization)


def test_groupshared_memory_gives_zero_out_of_bounds():
    body = "g[0] = 1; g[1] = 2; g[G(0)] = 3; put(g[G(0)]); put(g[G(1)] + g[G(1) + 1]);"
    assert_words(body, [2, 0], [0, 3], "groupshared uint g[2];")


@pytest.mark.parametrize(
    ("declarations", "body"),
    [
        ("", "uint a[4]; a[G(0)] = 1; put(a[G(1)]);"),
        ("", "uint a[100]; a[G(0)] = 1; put(a[G(1)]);"),
        ("", "uint a[2] = {G(0), G(1)}; put(a[G(1) + 1]);"),
        ("", "uint a[2] = {G(0), G(1)}; a[G(1) + 1] = 5; put(a[G(0)]);"),
        ("groupshared float g[2];", "g[G(0)] = 1; put(g[G(1)] > 0);"),
        ("", "uint x; if (G(0)) { result.InterlockedAdd(0, 1, x); } put(x);"),
        ("", "uint x; result.InterlockedAdd(G(1) * 64, 1, x); put(x);"),
    ],
)
def test_what_was_never_written_is_undefined(declarations, body):
    assert run_kernel(body, [0, 1], 1, declarations).undefined

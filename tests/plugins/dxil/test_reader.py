"""DXIL as a source: its interface, its refusals, and damaged containers."""

import random
import struct

import pytest

from dxc import compile_hlsl, compile_translation
from dxil_runs import container, kernel, result_of, run_container
from glslang import compile_translation as compile_glsl
from shaderbuild import ShaderError, check, translate

PIXEL = """
Texture2D albedo : register(t3, space2);
SamplerState linear_sampler : register(s1);
cbuffer Tint : register(b4) { float4 tint; };
float4 main(float4 at : SV_Position, centroid float2 uv : UV, nointerpolation uint id : ID1)
    : SV_Target2 {
    if (id == 3) discard;
    return albedo.Sample(linear_sampler, uv) * tint / at.w;
}
"""


def test_the_reflection_has_names_registers_and_semantics():
    (made,) = translate(container(PIXEL, "fragment"), "glsl", options={"vulkan": True})
    reflection = made.reflection
    keys = ("name", "group", "binding", "register", "kind")
    assert [tuple(each[key] for key in keys) for each in reflection["bindings"]] == [
        ("Tint", 0, 4, 4, "uniform_buffer"),
        ("linear_sampler", 0, 201, 1, "sampler"),
        ("albedo", 2, 103, 3, "texture"),
    ]
    keys = ("name", "location", "interpolation", "sampling")
    assert [
        tuple(map(each.get, keys)) for each in reflection["inputs"] + reflection["outputs"]
    ] == [
        ("position", None, None, None),
        ("UV0", 0, "perspective", "centroid"),
        ("ID1", 1, "flat", None),
        ("SV_Target2", 2, None, None),
    ]


def test_it_reaches_every_language():
    dxil = container(PIXEL, "fragment", debug=True)
    compile_translation(*translate(dxil, "hlsl"))
    compile_glsl(*translate(dxil, "glsl"))
    assert check(translate(dxil, "wgsl")[0].code) == []


@pytest.mark.parametrize("format", ["glsl", "wgsl", "dxil"])
def test_a_translation_computes_what_the_container_does(format):
    body = "uint a[3] = {1, 2, 3}; for (uint i = 0; i < G(0); i++) a[i % 3] *= i; put(a[1] / G(1));"
    keys = {"inputs": {"given": {"items": [5, 2]}}}
    own, target = run_container(container(kernel(body)), keys, format)[1]
    assert (result_of(own)[0], result_of(target)[0]) == (4, 4), target.message


def test_without_its_reflection_part_a_resource_is_named_by_its_register():
    dxil = container(kernel("put(G(0));"), extra_flags=["-Qstrip_reflect"])
    (made,) = translate(dxil, "glsl")
    assert [each["name"] for each in made.reflection["bindings"]] == ["t0_space0", "u0_space0"]


def test_registers_that_would_share_a_binding_are_parted():
    dxil = container(kernel("put(G(0) + x);", "cbuffer C : register(b100) { uint x; };"))
    (made,) = translate(dxil, "glsl", options={"vulkan": True})
    assert [each["binding"] for each in made.reflection["bindings"]] == [100, 101, 300]
    assert "the binding of 'C' is taken" in made.warnings[0].message


@pytest.mark.parametrize(
    ("declarations", "body", "name"),
    [
        ("", "ByteAddressBuffer b = ResourceDescriptorHeap[G(0)]; put(b.Load(0));",
         "DescriptorHeap"),
        ("RaytracingAccelerationStructure scene : register(t1);",
         "RayQuery<0> q; q.TraceRayInline(scene, 0, 1, (RayDesc)0); put(q.Proceed());",
         "ray queries"),
        ("RWTexture2D<uint64_t> t : register(u1);", "InterlockedAdd(t[0..xx], 1);",
         "64-bit texels"),
        ("", "uint s; put(given.Load(0, s)); put(CheckAccessFullyMapped(s));", "tiled buffer"),
        ("[noinline] uint twice(uint x) { return 2 * x; }", "put(twice(G(0)));", "'twice'"),
    ],
)  # fmt: skip
def test_what_it_cannot_read_is_refused_by_name(declarations, body, name):
    with pytest.raises(ShaderError, match=f"does not support .*{name}"):
        check(container(kernel(body, declarations), model="6.6"))


def test_other_stages_and_other_containers_are_refused():
    geometry = """struct V { float4 p : SV_Position; };
        [maxvertexcount(1)] void main(point V v[1], inout PointStream<V> s) { s.Append(v[0]); }"""
    with pytest.raises(ShaderError, match="does not support geometry shaders"):
        check(compile_hlsl(geometry, stage="geometry"))
    old = b"DXBC" + bytes(20) + struct.pack("<3I", 44, 1, 36) + b"SHEX" + bytes(4)
    with pytest.raises(ShaderError, match=r"shader model 5\.1 or lower"):
        check(old)


def test_a_damaged_container_gives_an_error_or_a_shader():
    whole = container(PIXEL, "fragment")
    start, chooser, refused = whole.rindex(b"DXIL"), random.Random(1), 0
    damaged = [whole[:length] for length in range(4, len(whole), 97)]
    for _ in range(600):
        data = bytearray(whole)
        data[chooser.randrange(start, len(data))] ^= 1 << chooser.randrange(8)
        damaged.append(bytes(data))
    for data in damaged:
        try:
            translate(data, "glsl", options={"vulkan": True})
        except ShaderError:
            refused += 1
    assert 100 < refused < len(damaged)

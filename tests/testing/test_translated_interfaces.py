"""A test goes by the source's names and layouts, whatever a compiler or a target makes of them."""

import tomllib

import pytest

from gpu import assert_passed, session
from shaderbuild import translate
from shaderbuild.testing.reading.files import spec_from
from spirv import compiled


@pytest.fixture
def run(tmp_path):
    def run(name, source, keys, format="wgsl"):
        (tmp_path / name).write_bytes(source if isinstance(source, bytes) else source.encode())
        spec = spec_from({"shader": name, **tomllib.loads(keys)}, tmp_path)
        return session(format).run(spec)

    return run


def all_agree(outcome):
    return {run.result for run in assert_passed(outcome).runs} == {"agrees"}


def test_webgpu_follows_resources_that_the_wgsl_has_moved(run):
    source = """layout(binding = 0) uniform texture2D image;
        layout(binding = 0) uniform sampler how;
        layout(binding = 0) uniform Look { float gain; } look;
        layout(location = 0) out vec4 color;
        void main() { color = texture(sampler2D(image, how), vec2(0.5)) * look.gain; }"""
    keys = "inputs = { image.fill = [1, 2, 3, 4], look.gain = 2 }\nexpect.color = [2, 4, 6, 8]"
    assert all_agree(run("a.spv", compiled(source, "frag"), keys))


def test_a_cbuffer_that_ends_inside_a_register(run):
    source = """cbuffer Settings : register(b0) { float time; float2 size; };
        RWStructuredBuffer<float> result : register(u0);
        [numthreads(1, 1, 1)] void main() { result[0] = time + size.y; }"""
    keys = "inputs.Settings = { time = 1, size = [2, 3] }\nexpect.result.items = [4]"
    assert all_agree(run("a.hlsl", source, keys))


TAIL = """#version 450
layout(set = 0, binding = 0) buffer Fixed { vec4 head; float tail; } a;
layout(set = 0, binding = 1) buffer Open { vec4 head; float tail[]; } b;
void main() { a.tail = a.head.w; b.tail[0] = VALUE; }"""


def test_storage_buffers_that_wgsl_rounds_up(run):
    keys = "inputs.a.head.w = 4\nexpect = { a.tail = 4, b.tail = [7] }"
    assert all_agree(run("a.comp", TAIL.replace("VALUE", "7"), keys))
    (wgsl,) = translate(compiled(TAIL.replace("VALUE", "7").partition("\n")[2]), "wgsl")
    assert [each["min_binding_size"] for each in wgsl.reflection["bindings"]] == [32, 32]


def test_padding_never_changes_an_arrays_length(run):
    source = TAIL.replace("VALUE", "b.tail.length()")
    outcome = run("a.comp", source, "expect.b.tail = [1]")
    assert outcome.status == "skipped"
    assert "at least 32 bytes of 'b', which has 20" in outcome.message
    assert all_agree(run("a.comp", source, "lengths.b = 5\nexpect.b.tail = [5]"))


@pytest.mark.parametrize(("type", "wrapped"), [("int16_t", -25536), ("int8_t", 64)])
def test_wgsl_with_widened_integers_asks_for_no_feature(run, type, wrapped):
    source = f"""#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(set = 0, binding = 0) buffer Data {{ int items[]; }} data;
        void main() {{ data.items[0] = int({type}(data.items[0])); }}"""
    assert translate(compiled(source), "wgsl")[0].reflection["features"] == []
    keys = f"inputs.data.items = [40000]\nexpect.data.items = [{wrapped}]"
    assert all_agree(run("a.spv", compiled(source), keys))


@pytest.mark.parametrize("format", ["wgsl", "spirv", "hlsl", "glsl"])
def test_a_lone_blend_index_is_an_ordinary_output(run, format):
    source = """layout(location = 0, index = 0) out float first;
        layout(location = 1) out float second;
        void main() { first = 1; second = 2; }"""
    keys = "expect = { first = 1, second = 2 }"
    assert all_agree(run("a.spv", compiled(source, "frag"), keys, format))


SHARED = """
struct Look { float4 tint; };
struct Pair { Texture2D image; SamplerState how; };
Texture2D day, night, layers[2];
Pair pair;
SamplerState nearest;
cbuffer Settings { float gain; };
[[vk::push_constant]] ConstantBuffer<Look> look;
RWStructuredBuffer<uint> counts;
float loose;
float4 corner(Texture2D image) { return image.Load(0); }
[shader("pixel")] float4 main() : SV_Target { return corner(day); }"""
SHARED_INPUTS = """expect.SV_Target = [1, 1, 0, 1]
lengths.counts = 4
[inputs]
day.fill = [1, 1, 0, 1]
night.fill = 0
"layers[1]".fill = 0
"pair.image".fill = 0
nearest = "nearest"
Settings.gain = 1
look.tint = [1, 1, 1, 1]
"$Globals".loose = 1
"""


@pytest.mark.parametrize("format", ["spirv", "dxil"])
def test_inputs_for_resources_that_dxc_drops_are_ignored(run, format):
    assert all_agree(run("a.hlsl", SHARED, SHARED_INPUTS, format))
    outcome = run("a.hlsl", SHARED, SHARED_INPUTS + "nigth.fill = 0", format)
    assert "does not use 'nigth'; did you mean 'night'?" in outcome.message


def test_the_sampler_of_an_unused_texture_is_ignored_too(run):
    source = """#version 450
        layout(set = 0, binding = 0) uniform sampler2D unused;
        layout(location = 0) out float color;
        void main() { color = 3; }"""
    keys = 'inputs = { unused.fill = 1, unused_sampler = "linear" }\nexpect.color = 3'
    assert all_agree(run("a.frag", source, keys))


def test_dxil_may_declare_an_input_that_it_does_not_read(tmp_path):
    (tmp_path / "a.ps.hlsl").write_text(
        "float2 main(float2 idle : IDLE, float2 uv : UV, float2 last : LAST) : SV_Target {"
        "    return uv; }"
    )
    keys = {"shader": "a.ps.hlsl", "varyings": {"UV": [3, 4]}, "expect": {"SV_Target": [3, 4]}}
    assert all_agree(session("dxil", validate=True).run(spec_from(keys, tmp_path)))

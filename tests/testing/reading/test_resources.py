"""Texel buffers, arrays of resources and subpass inputs, on each runner that has them."""

import atexit
import tomllib
from functools import cache

import numpy as np
import pytest

from gpu import TIMEOUT, assert_passed
from needs import tools_needed
from shaderbuild.builder.config import Target
from shaderbuild.testing.reading.files import spec_from
from shaderbuild.testing.session import Session, Settings

TARGETS = {
    "d3d12": ("dxil", {}),
    "vulkan": ("spirv", {}),
    "vulkan_glsl": ("glsl", {"vulkan": True}),
    "desktop": ("glsl", {}),
    "old": ("glsl", {"version": 400}),
    "es": ("glsl", {"version": 320, "es": True}),
    "web": ("wgsl", {}),
}
VULKAN = {"d3d12", "vulkan", "vulkan_glsl"}
MODERN = VULKAN | {"desktop", "es"}


@cache
def warm(update=False):
    settings = Settings(validate=True, timeout=TIMEOUT, skip_refusals=True, update=update)
    targets = [Target(name, *rest) for name, rest in TARGETS.items()]
    with tools_needed():
        opened = Session(None, settings, targets[1:2] if update else targets)
    atexit.register(opened.close)
    return opened


@pytest.fixture
def run(tmp_path):
    def run(name, source, keys, update=False):
        (tmp_path / name).write_text(source)
        return warm(update).run(spec_from({"shader": name, **tomllib.loads(keys)}, tmp_path))

    return run


def agreeing(outcome):
    """The targets that agree. The reference must too."""
    runs = assert_passed(outcome).runs
    assert all(run.result == "agrees" for run in runs if run.reference), outcome.notes
    return {name for run in runs if run.result == "agrees" for name in run.targets}


TEXELS = """
Buffer<float4> colors : register(t0);
Buffer<uint> order : register(t1);
RWBuffer<float> reds : register(u0);
RWBuffer<uint> counts : register(u1);
[numthreads(3, 1, 1)] void main(uint i : SV_DispatchThreadID) {
    uint length;
    colors.GetDimensions(length);
    reds[i] = colors[order[i]].r + length;
    InterlockedAdd(counts[order[i]], 1);
}"""
TEXEL_INPUTS = """
inputs.colors = { format = "rgba8unorm", values = [[1, 0, 0, 1], [0.2, 0, 0, 1]] }
inputs.order = { format = "r8uint", values = [1, 0, 1] }
inputs.counts = [10, 20]
"""


def test_texel_buffers_are_read_and_written_in_their_formats(run):
    keys = TEXEL_INPUTS + "expect = { reds = [2.2, 3, 2.2], counts = [11, 22] }"
    assert agreeing(run("a.hlsl", TEXELS, keys)) >= MODERN


def test_a_wrong_texel_is_named_and_a_list_may_stop_short(run):
    outcome = run("a.hlsl", TEXELS, TEXEL_INPUTS + "expect.reds = [2.2, 4]")
    assert outcome.status == "failed"
    (mismatch,) = outcome.runs[0].mismatches
    assert [(each.field, each.expected, each.actual) for each in mismatch.first] == [
        ("reds[1]", 4, 3)
    ]


def test_a_texel_buffers_golden_is_a_plain_list(run, tmp_path):
    keys = TEXEL_INPUTS + 'expect.counts = "counts.npy"'
    assert_passed(run("a.hlsl", TEXELS, keys, update=True))
    assert np.load(tmp_path / "counts.npy").tolist() == [11, 22]
    assert agreeing(run("a.hlsl", TEXELS, keys)) >= MODERN


def test_glsls_texel_buffers(run):
    source = """#version 450
        layout(local_size_x = 2) in;
        layout(set = 0, binding = 0) uniform isamplerBuffer pairs;
        layout(set = 0, binding = 1, rgba16f) writeonly uniform imageBuffer wide;
        void main() {
            int i = int(gl_LocalInvocationIndex);
            imageStore(wide, i, vec4(texelFetch(pairs, i).yx, 0.5, imageSize(wide)));
        }"""
    keys = """inputs.pairs = [[1, -2], [3, -4]]
        expect.wide = [[-2, 1, 0.5, 2], [-4, 3, 0.5, 2]]"""
    assert agreeing(run("a.comp", source, keys)) >= MODERN


ARRAYS = """#version 450
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) uniform sampler2D layers[3];
layout(set = 0, binding = 1) uniform Scale { float by; } scales[2];
layout(set = 0, binding = 2) buffer Sums { float items[]; } sums[2];
layout(set = 0, binding = 3, r32f) writeonly uniform image2D pictures[2];
layout(set = 0, binding = 4) uniform samplerBuffer tables[2];
void main() {
    sums[0].items[0] = textureLod(layers[0], vec2(0.5), 0).r * scales[0].by;
    sums[1].items[1] += textureLod(layers[1], vec2(0.5), 0).r * scales[1].by;
    imageStore(pictures[0], ivec2(0), textureLod(layers[2], vec2(0.5), 0) + 7);
    imageStore(pictures[1], ivec2(1, 0), texelFetch(tables[0], 1) - texelFetch(tables[1], 0));
}"""
ARRAY_INPUTS = """
inputs.layers = [[[0, 1]], { fill = 3 }]
inputs.layers_sampler = "linear"
inputs.scales = [{ by = 10 }, { by = 100 }]
inputs.sums = { 1 = { items = [1, 2] } }
inputs.pictures.size = [2, 1]
inputs.tables = [[0, 9], [4]]
"""


def test_sized_arrays_of_each_kind(run):
    keys = """expect.sums = [{ items = [5] }, { items = [1, 302] }]
        expect.pictures = [[[7, 0]], [[0, 5]]]"""
    assert agreeing(run("a.comp", ARRAYS, ARRAY_INPUTS + keys)) >= MODERN


def test_each_writable_element_is_compared_under_its_own_name(run):
    keys = """expect.sums = { 1 = { items = [1, 303] } }
        expect."pictures[1]" = [[0, 6]]
        expect.pictures = 7"""
    outcome = run("a.comp", ARRAYS, ARRAY_INPUTS + keys)
    fields = [each.field for mismatch in outcome.runs[0].mismatches for each in mismatch.first]
    assert fields == ["sums[1].items[1]", "pictures[0][1, 0]", "pictures[1][1, 0]"]
    lenient = keys + "\ncompare = { sums.absolute = 1, pictures = false }"
    outcome = run("a.comp", ARRAYS, ARRAY_INPUTS + lenient)
    assert "pictures[0]: it is not compared" in outcome.message


def test_old_glsl_gets_each_elements_slot_by_name(run):
    source = """#version 450
        layout(set = 0, binding = 0) uniform texture2D layers[2];
        layout(set = 0, binding = 1) uniform sampler how;
        layout(set = 0, binding = 2) uniform Scale { float by; } scales[2];
        layout(location = 0) out vec2 color;
        void main() {
            color.x = texture(sampler2D(layers[0], how), vec2(0)).r * scales[0].by;
            color.y = texture(sampler2D(layers[1], how), vec2(0)).r * scales[1].by;
        }"""
    keys = """inputs.layers = [{ fill = 2 }, { fill = 3 }]
        inputs.scales = [{ by = 10 }, { by = 100 }]
        expect.color = [20, 300]"""
    assert agreeing(run("a.frag", source, keys)) >= MODERN | {"old"}


BINDLESS = """
Texture2D<float> textures[] : register(t0, space1);
SamplerState samplers[2] : register(s0);
ByteAddressBuffer offsets[] : register(t0, space2);
RWBuffer<float> results[] : register(u0, space3);
[numthreads(4, 1, 1)] void main(uint i : SV_DispatchThreadID) {
    SamplerState how = samplers[NonUniformResourceIndex(i / 2)];
    float texel = textures[NonUniformResourceIndex(3 - i)].SampleLevel(how, 0.5, 0);
    uint offset = offsets[NonUniformResourceIndex(i)].Load(0);
    results[NonUniformResourceIndex(i % 2)][i / 2] = texel + offset;
}"""


def test_unbounded_arrays_with_indices_that_are_not_uniform(run):
    keys = """inputs.textures = { 0 = [[2, 4]], 2 = [[1, 5]], 3 = [[6, 8]] }
        inputs.samplers = ["nearest", "linear"]
        inputs.offsets = [{ items = [100] }, { items = [200] }]
        lengths = { offsets = 4, "results[0]" = 2 }
        inputs.results.size = 2
        expect.results = [[108, 0], [205, 3]]"""
    assert "lengths.results[0]" in run("a.hlsl", BINDLESS, keys).message
    assert agreeing(run("a.hlsl", BINDLESS, keys.replace(', "results[0]" = 2', ""))) >= VULKAN


def test_a_constant_index_past_an_unbounded_array_is_not_run(run):
    source = """RWByteAddressBuffer data[] : register(u0);
        [numthreads(1, 1, 1)] void main() { data[2].Store(0, 7); }"""
    outcome = run("a.hlsl", source, "expect.data = [{ items = [0] }]")
    assert outcome.status == "failed"
    assert "needs 3 elements in 'data', but the test has 1" in outcome.runs[0].message
    assert agreeing(run("a.hlsl", source, "expect.data.2.items = [7]")) >= VULKAN


def test_passes_share_elements_by_name(run, tmp_path):
    (tmp_path / "b.hlsl").write_text(
        """Texture2D<float> given[2]; RWStructuredBuffer<float> total;
        [numthreads(1, 1, 1)] void main() {
            total[0] = given[0][uint2(1, 0)] * 10 + given[1][uint2(0, 0)];
        }"""
    )
    keys = """expect.total.items = [57]
        pass = [{}, { shader = "b.hlsl", bind.given = ["pictures[1]", "pictures[0]"] }]"""
    assert agreeing(run("a.comp", ARRAYS, ARRAY_INPUTS + keys)) >= VULKAN
    keys = 'expect.total.items = [0]\npass = [{}, { shader = "b.hlsl", bind.given = "pictures" }]'
    assert agreeing(run("a.comp", ARRAYS, ARRAY_INPUTS + keys)) >= VULKAN


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[[[0, 1]], { fill = 3 }]", "[]", "'inputs.layers' is missing; it is an array of"),
        ("{ fill = 3 }", "{ fill = 3 }, {}, {}", "inputs.layers[3]: the shader does not use"),
        ("{ fill = 3 }", "{ fil = 3 }", "unknown key 'inputs.layers[1].fil'"),
        ("{ 1 = {", "{ items = [1], 1 = {", "inputs.sums: it gives elements by index"),
        (
            "[[0, 9], [4]]",
            "[{ size = [2, 2] }]",
            "'inputs.tables[0].size' must be a list of up to 1",
        ),
        ("[[0, 9], [4]]", "[{ size = 4, mips = 2 }]", "'inputs.tables[0].mips' must be"),
        ("inputs.tables", 'expect.sums = "a.json"\ninputs.tables', "each element needs a file"),
        ("inputs.tables", "lengths.layers = 3\ninputs.tables", "lengths.layers: there is no buf"),
        ("inputs.tables", 'bind."sums[2]" = "a"\ninputs.tables', "bind.sums[2]: the shader does"),
        ("inputs.tables", "bind.sums = 3\ninputs.tables", "bind.sums: expected an array's name"),
    ],
)
def test_mistakes_in_arrays_are_named(run, old, new, message):
    outcome = run("a.comp", ARRAYS, ARRAY_INPUTS.replace(old, new))
    assert outcome.status == "invalid"
    assert message in outcome.message


SUBPASS = """#version 450
layout(set = 0, binding = 0, input_attachment_index = 0) uniform subpassInput albedo;
layout(set = 0, binding = 1, input_attachment_index = 2) uniform usubpassInput id;
layout(location = 0) out vec2 color;
void main() { color = vec2(subpassLoad(albedo).r, subpassLoad(id).r); }"""


def test_a_subpass_input_is_read_at_the_fragments_own_pixel(run):
    keys = """size = [2, 2]
        inputs.albedo = [[1, 2], [3, 4]]
        inputs.id.fill = 9
        expect.color = [[[1, 9], [2, 9]], [[3, 9], [4, 9]]]"""
    assert agreeing(run("a.frag", SUBPASS, keys)) == set(TARGETS)
    outcome = run("a.frag", SUBPASS, keys.replace("size = [2, 2]", "size = [3, 2]"))
    assert "the subpass input 'albedo' is 2x2, but the draw's 'size' is 3x2" in outcome.message


def test_subpass_inputs_take_an_earlier_draws_colour_depth_and_samples(run, tmp_path):
    (tmp_path / "first.frag").write_text(
        """#version 450
        layout(location = 0) out float first;
        void main() { first = gl_SampleID + 1; }"""
    )
    source = """#version 450
        layout(set = 0, binding = 0, input_attachment_index = 0) uniform subpassInputMS samples;
        layout(set = 0, binding = 1, input_attachment_index = 1) uniform subpassInput depth;
        layout(location = 0) out vec2 color;
        void main() { color = vec2(subpassLoad(samples, 2).r, subpassLoad(depth).r); }"""
    keys = """expect.color = [3, 0.5]
        [[pass]]
        shader = "first.frag"
        samples = 4
        [[pass]]
        shader = "first.frag"
        targets.first.texture = "unused"
        depth = "always"
        [[pass]]
        bind.samples = "first.samples"
        """
    assert agreeing(run("a.frag", source, keys)) == set(TARGETS)

"""A resource's slot follows from its group and binding, whatever else the shader has."""

import json

import pytest

import shaderbuild
from glslang import assert_holds, glsl, glsl_of_each
from native import write
from transforming import run_transforms

HEAD = """
@group(0) @binding(0) var<uniform> camera: vec4f;
@group(0) @binding(2) var<storage> lights: vec4f;
@group(1) @binding(0) var<uniform> material: vec4f;
@group(1) @binding(1) var albedo: texture_2d<f32>;
@group(1) @binding(2) var near: sampler;
@group(1) @binding(3) var blur: sampler;
@group(2) @binding(0) var first: texture_external;
@group(2) @binding(1) var second: texture_external;
var<immediate> push: vec4f;
"""
COMPUTE = "@compute @workgroup_size(1) fn main() {{ {} }}"


def reading(expression, head=HEAD):
    return f"{head} @fragment fn main() -> @location(0) vec4f {{ return {expression}; }}"


def slots(reflection):
    entries = [
        {**each, **each["target"]} | {"name": each["name"]}
        for each in reflection["bindings"] + reflection["hidden"]
    ]
    return {
        each["name"]: each["slot"]
        for each in entries + reflection["combined_samplers"]
        if "slot" in each
    }


def test_variants_stages_files_and_edits_agree(tmp_path):
    config = """
        project = { sources = ["lit.wesl", "place.wgsl"], root = ".", output = "out" }
        targets.mobile = { format = "glsl", options = { version = 310, es = true } }
        [[variants]]
        sources = ["lit.wesl"]
        features = { FOG = [false, true], SKY = [false, true] }"""
    lit = """
        import package::sky::{sky, sun};
        @if(FOG) @group(0) @binding(1) var<uniform> fog: vec4f;
        @group(1) @binding(0) var<uniform> material: vec4f;
        @group(1) @binding(1) var albedo: texture_2d<f32>;
        @group(1) @binding(2) var near: sampler;
        @fragment fn main() -> @location(0) vec4f {
            var c = material + textureSample(albedo, near, vec2f());
            @if(FOG) c += fog;
            @if(SKY) c += sun + textureSample(sky, near, vec2f());
            return c;
        }"""
    sky = """@group(0) @binding(3) var sky: texture_2d<f32>;
        @group(0) @binding(4) var<uniform> sun: vec4f;"""
    place = """@group(0) @binding(0) var<uniform> camera: vec4f;
        @vertex fn main() -> @builtin(position) vec4f { return camera; }"""
    write(tmp_path, {"shaderbuild.toml": config, "sky.wgsl": sky, "place.wgsl": place})
    found = set()
    for text in [lit, lit.replace("material + ", "")]:
        write(tmp_path, {"lit.wesl": text})
        result = shaderbuild.build(tmp_path / "shaderbuild.toml")
        assert (len(result.artifacts), list(result.diagnostics)) == (5, [])
        for artifact in result.artifacts:
            found.update(
                slots(json.loads((result.output / artifact.reflection).read_bytes())).items()
            )
    expected = {"camera": 0, "fog": 1, "sun": 4, "material": 12, "sky_near": 3, "albedo_near": 13}
    assert found == set(expected.items())


def test_a_second_pair_counts_back_from_the_limit():
    samples = [f"textureSample(albedo, {name}, vec2f())" for name in ("near", "blur")]
    assert slots(glsl(reading(samples[1])).reflection) == {"albedo_blur": 13}
    made = glsl(reading("+".join(samples)))
    assert (slots(made.reflection), made.warnings) == ({"albedo_near": 13, "albedo_blur": 34}, ())


@pytest.mark.parametrize("more", ["", "+ textureLoad(first, vec2u()) + camera"])
def test_hidden_resources_do_not_move(more):
    source = reading("textureLoad(second, vec2u()) + push" + more)
    expected = {"second": 25, "second_plane1": 22, "second_params": 25, "immediates": 35}
    assert slots(glsl(source, immediates="uniform_buffer").reflection).items() >= expected.items()
    hidden = glsl(source, immediates="uniform_buffer", vulkan=True).reflection["hidden"]
    places = {each["name"]: tuple(each["target"].values()) for each in hidden}
    expected = {"second_plane1": (2, 2001), "second_params": (2, 3001), "immediates": (0, 1000)}
    assert places.items() >= expected.items()


def storage(*places):
    return "".join(
        f"@group({g}) @binding({b}) var<storage, read_write> s{g}{b}: f32;" for g, b in places
    )


def test_a_number_past_the_limit_wraps_and_a_clash_is_a_warning():
    head = storage((0, 1), (0, 4), (1, 1))
    made = glsl(head + COMPUTE.format("s04 = s11;"), version=310)
    assert (slots(made.reflection), made.warnings) == ({"s04": 0, "s11": 1}, ())
    source = head + COMPUTE.format("s04 = s11 + s01;")
    made = glsl(source, version=310)
    assert slots(made.reflection) == {"s01": 1, "s04": 0, "s11": 3}
    (warning,) = made.warnings
    assert "'s11' has storage buffer slot 3, since 's01' has 1" in warning.message
    for remedy, slot in [
        ({"slot_counts": {"storage_buffer": 24}}, 13),
        ({"bindings": [{"name": "s11", "slot": 2}]}, 2),
        ({"slots_per_group": 1}, 2),
    ]:
        made = glsl(source, version=310, **remedy)
        assert (slots(made.reflection)["s11"], made.warnings) == (slot, ())


def test_more_resources_than_slots_go_past_the_limit():
    body = "s00 = s01 + s02 + s03 + s04;"
    made = glsl(storage(*[(0, n) for n in range(5)]) + COMPUTE.format(body), version=310)
    assert sorted(slots(made.reflection).values()) == [0, 1, 2, 3, 4]


def test_the_stages_of_a_file_never_clash():
    source = """
        @group(0) @binding(12) var<uniform> a: vec4f;
        @group(1) @binding(0) var<uniform> b: vec4f;
        @vertex fn place() -> @builtin(position) vec4f { return a; }
        @fragment fn shade() -> @location(0) vec4f { return b; }"""
    vertex, fragment = glsl_of_each(source)
    assert_holds(vertex, "binding = 35) uniform a_block")
    assert_holds(fragment, "binding = 12) uniform b_block")
    assert (len(vertex.warnings), len(fragment.warnings)) == (1, 0)
    alone = glsl(reading("a", "@group(0) @binding(12) var<uniform> a: vec4f;"))
    assert "a stage from another file may give" in alone.warnings[0].message


def test_hlsl_registers_lose_their_shifts():
    head = storage((0, 100), (0, 300)) + "@group(0) @binding(102) var t: texture_2d<f32>;"
    body = "s0300 = s0100 + textureLoad(t, vec2u(), 0).r;"
    made = glsl(head + COMPUTE.format(body), edit=lambda wide: None)
    assert (slots(made.reflection), made.warnings) == ({"s0100": 0, "s0300": 7, "t": 2}, ())


@pytest.mark.parametrize(
    ("version", "es", "units"),
    [
        (100, True, 8),
        (130, False, 16),
        (140, False, 32),
        (150, False, 48),
        (300, True, 32),
        (310, True, 48),
    ],
)
def test_textures_wrap_at_the_units_that_a_version_promises(version, es, units):
    for binding, slot in ((units - 1, units - 1), (units, 0)):
        head = f"@group(0) @binding({binding}) var image: texture_2d<f32>;"
        head += "@group(1) @binding(0) var near: sampler;"
        made = glsl(reading("textureSample(image, near, vec2f())", head), version=version, es=es)
        assert [each["slot"] for each in made.reflection["combined_samplers"]] == [slot]


def test_a_slot_goes_to_the_resource_of_its_own_group_and_not_to_the_first_to_ask():
    source = """
        @group(0) @binding(12) var<uniform> a: vec4f;
        @group(1) @binding(0) var<uniform> b: vec4f;
        @fragment fn main() { let x = a + b; }"""

    def slots_after(*names):
        _, context = run_transforms([*names, "glsl_bind_resources"], source, target="glsl")
        return {each["name"]: each["target"]["slot"] for each in context.reflection["bindings"]}

    assert slots_after()["a"] == 12
    assert slots_after("glsl_plan_slots")["b"] == 12

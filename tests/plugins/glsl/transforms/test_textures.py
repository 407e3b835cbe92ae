"""Texture calls, combined samplers and their slots."""

import pytest

from glsl_sources import bound, compute, fragment, sampling, vertex
from glslang import assert_holds, compile_translation, glsl, glsl_of_each, refusal
from shaderbuild import ShaderError, translate
from spirv import compiled
from transforming import assert_transforms


def pairs(translation):
    keys = ("name", "slot", "texture", "sampler", "comparison")
    return [
        tuple(each[key] for key in keys) for each in translation.reflection["combined_samplers"]
    ]


SCENE = """
@group(1) @binding(4) var<uniform> late: vec4f;
@group(0) @binding(9) var<uniform> early: vec4f;
@group(2) @binding(0) var height: texture_2d<f32>;
@group(2) @binding(1) var albedo: texture_2d<f32>;
@group(3) @binding(0) var near: sampler;
@group(3) @binding(1) var blur: sampler;
fn tap(t: texture_2d<f32>, s: sampler) -> vec4f { return textureSampleLevel(t, s, late.xy, 0); }
fn blurred(t: texture_2d<f32>) -> vec4f { return tap(t, blur); }
@vertex fn vs() -> @builtin(position) vec4f { return early + blurred(height); }
@fragment fn fs() -> @location(0) vec4f {
  return tap(albedo, near) + blurred(albedo) + blurred(height);
}
"""


def test_pairs_go_through_calls_and_agree_across_stages():
    vs, fs = glsl_of_each(SCENE)
    assert pairs(vs) == [("height_blur", 24, "height", "blur", False)]
    assert sorted(pairs(fs), key=lambda pair: pair[1]) == [
        ("albedo_blur", 22, "albedo", "blur", False),
        ("height_blur", 24, "height", "blur", False),
        ("albedo_near", 25, "albedo", "near", False),
    ]
    assert_holds(fs, "layout(binding = 25) uniform sampler2D albedo_near;", "tap_albedo_near()")
    targets = [{b["name"]: b["target"] for b in each.reflection["bindings"]} for each in (vs, fs)]
    assert targets[0]["early"] == {"name": "early_block", "slot": 9}
    assert targets[0]["late"] == targets[1]["late"] == {"name": "late_block", "slot": 16}
    assert sorted(targets[1]["blur"]["slots"]) == [22, 24]


def test_vulkan_keeps_them_apart():
    fs = glsl(SCENE, entry_point="fs", vulkan=True)
    assert_holds(fs, "vec4 tap(texture2D t, sampler s)", "textureLod(sampler2D(t, s),")
    assert "combined_samplers" not in fs.reflection


DEPTH = fragment(
    """let compared = compare(t) + textureSample(t, s, v.xy) + textureLoad(t, vec2i(v.xy), 0);
    return vec4f(compared, textureSample(other, s, v.xy), vec2f(textureDimensions(other)));""",
    bound(
        " t: texture_depth_2d", " s: sampler", " c: sampler_comparison", " other: texture_depth_2d"
    )
    + "fn compare(d: texture_depth_2d) -> f32 { return textureSampleCompare(d, c, vec2f(), 1); }",
)


@pytest.mark.parametrize("options", [{"version": 300}, {"version": 330}, {"vulkan": True}])
def test_a_depth_texture_is_compared_sampled_and_loaded(options):
    made = glsl(DEPTH, **options)
    decorations = {
        b["name"]: b["comparison"] for b in made.reflection["bindings"] if "comparison" in b
    }
    assert decorations == {"t": True, "other": False}
    if "version" in options:
        assert_holds(made, "sampler2DShadow t_c;", "sampler2D t_s;", "textureSize(other_s, 0)")
        last = 31 if options["version"] == 300 else 47
        assert sorted(pairs(made), key=lambda pair: pair[1]) == [
            ("t_s", 0, "t", "s", False),
            ("other_s", 3, "other", "s", False),
            ("t", last - 1, "t", None, False),
            ("t_c", last, "t", "c", True),
        ]


@pytest.mark.parametrize(
    ("shape", "place", "stage", "text"),
    [
        ("2d", "v.xy", fragment, "textureLod(t_s, vec3(v.xy, v.w), 0.0)"),
        ("2d_array", "v.xy, 1", fragment, "textureGrad(t_s, vec4(v.xy, 1.0, v.w), vec2(0.0),"),
        ("cube", "v.xyz", fragment, "textureGrad(t_s, vec4(v.xyz, v.w), vec3(0.0), vec3(0.0))"),
        ("cube_array", "v.xyz, 1", fragment, "textureLod(t_s, vec4(v.xyz, 1.0), v.w, 0.0)"),
        ("cube_array", "v.xyz, 1", vertex, "texture(t_s, vec4(v.xyz, 1.0), v.w)"),
    ],
)
@pytest.mark.parametrize("version", [320, 450])
def test_comparison_at_level_zero(shape, place, stage, text, version):
    call = f"textureSampleCompareLevel(t, s, {place}, v.w)"
    source = sampling(call, f"texture_depth_{shape}", "sampler_comparison", stage)
    assert_holds(glsl(source, version=version), text)


def test_an_offset_comparison_on_an_array():
    call = "textureSampleCompare(t, s, v.xy, 1, v.w, vec2(1, 2))"
    source = sampling(call, "texture_depth_2d_array", "sampler_comparison")
    assert_holds(glsl(source), "textureOffset(t_s,")
    assert_holds(glsl(source, version=300), "dFdx(coords.xy), dFdy(coords.xy), ivec2(1, 2))")


def test_es_has_one_row_for_a_1d_texture():
    made = glsl(sampling("textureSample(t, s, v.x)", "texture_1d<f32>"), version=300)
    assert_holds(made, "sampler2D t_s;", "texture(t_s, vec2(v.x, 0.5))")
    assert made.reflection["combined_samplers"][0]["dimension"] == "2d"


def test_a_count_that_the_version_lacks_is_a_uniform():
    source = sampling("f32(textureNumLevels(t))", "texture_2d<f32>")
    assert_holds(glsl(source), "textureQueryLevels(t)")
    (hidden,) = glsl(source, version=300).reflection["hidden"]
    assert (hidden["kind"], hidden["role"], hidden["of"]) == ("uniform", "levels", "t")
    assert hidden["target"]["uniforms"][0]["name"] == "t_levels"


@pytest.mark.parametrize(
    ("call", "texture", "stage", "version", "text"),
    [
        ("textureSample(t, s, v.xy)", "2d<f32>", fragment, 100, "texture2D(t_s, v.xy)"),
        ("textureSampleBias(t, s, v.xyz, v.w)", "cube<f32>", fragment, 110, "textureCube(t_s,"),
        ("textureSampleLevel(t, s, v.xy, 1)", "2d<f32>", fragment, 100, "texture2DLodEXT("),
        ("textureSampleLevel(t, s, v.xy, 1)", "2d<f32>", fragment, 120, "texture2DLod("),
        ("textureSampleLevel(t, s, v.xy, 1)", "2d<f32>", vertex, 100, "texture2DLod("),
        (
            "textureSampleGrad(t, s, v.xy, v.xy, v.zw)",
            "2d<f32>",
            fragment,
            120,
            "texture2DGradARB(",
        ),
        ("textureSampleCompare(t, s, v.xy, v.z)", "depth_2d", fragment, 120, "shadow2D(t_s,"),
        ("textureSampleCompare(t, s, v.xy, v.z)", "depth_2d", fragment, 100, "shadow2DEXT(t_s,"),
    ],
)
def test_legacy_functions(call, texture, stage, version, text):
    sampler = "sampler_comparison" if "Compare" in call else "sampler"
    assert_holds(glsl(sampling(call, "texture_" + texture, sampler, stage), version=version), text)


def test_external_textures_get_slots():
    made = glsl(sampling("textureSampleBaseClampToEdge(t, s, v.xy)", "texture_external"))
    assert sorted(pair[:2] for pair in pairs(made)) == [("t_plane1_s", 47), ("t_s", 0)]
    roles = {each["role"]: each["target"] for each in made.reflection["hidden"]}
    assert roles == {
        "plane1": {"slots": [47]},
        "external_parameters": {"name": "t_params_block", "slot": 0},
    }


def test_storage_texture_formats():
    def storing(format):
        declarations = bound(f" t: texture_storage_2d<{format}, write>")
        return compute("textureStore(t, vec2(0), vec4f());", declarations)

    assert_holds(glsl(storing("rgba8snorm"), es=True), "layout(rgba8_snorm, binding = 0) writeonly")
    assert_holds(glsl(storing("bgra8unorm"), vulkan=True), "layout(set = 0, binding = 0) writeonly")
    assert "storage textures of this format" in refusal(storing("rg32float"), es=True).message


def test_a_library_keeps_a_function_that_takes_a_texture():
    source = "fn size(t: texture_2d<f32>) -> vec2u { return textureDimensions(t); }"
    assert_holds(glsl(source), "uniform sampler2D size_t;", "uvec2 size()")


def test_the_function_s_name_spells_its_operands():
    source = """
        @group(0) @binding(0) var t: texture_2d<f32>;
        @group(0) @binding(1) var s: sampler;
        @compute @workgroup_size(1) fn main() {
            let c = textureSampleLevel(t, s, vec2f(), 2, vec2i(1));
        }"""
    expected = """
        fn main() {
          let c = $textureLodOffset($combined_sampler(t, s), vec2<f32>(0.0), 2.0, vec2<i32>(1))
        }"""
    names = ["generalize_textures", "glsl_textures"]
    assert_transforms(names, source, expected, function="main", target="glsl")


@pytest.mark.parametrize(
    ("call", "texture", "sampler", "version"),
    [
        ("textureSampleLevel(t, s, v.xyz, 2)", "texture_3d<f32>", "sampler", 100),
        ("f32(textureNumLevels(t))", "texture_2d<f32>", "sampler", 300),
        (
            "textureSampleCompare(t, s, v.xy, 2, v.z, vec2i(0, 1))",
            "texture_depth_2d_array",
            "sampler_comparison",
            300,
        ),
    ],
)
def test_wgsl_and_its_spirv_are_both_valid_or_both_refused(call, texture, sampler, version):
    def is_taken(source):
        try:
            (made,) = translate(source, "glsl", options={"version": version})
        except ShaderError:
            return False
        compile_translation(made)
        return True

    source = sampling(call, texture, sampler)
    (vulkan,) = translate(source, "glsl", options={"vulkan": True})
    assert is_taken(source) == is_taken(compiled(vulkan.code, "frag"))

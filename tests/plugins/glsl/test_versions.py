"""A version asks for the extensions that it needs, and refuses by name what it cannot express."""

import pytest

from glsl_sources import bound, compute, fragment, sampling, vertex
from glslang import assert_holds, glsl, refusal
from shaderbuild_glsl.writer.features import FEATURES
from shaderbuild_glsl.writer.options import DESKTOP_VERSIONS, ES_VERSIONS


@pytest.mark.parametrize(
    ("source", "version", "line", "message"),
    [
        (
            compute(""),
            330,
            2,
            "GLSL 330 has no compute shaders; "
            "the first version that does is GLSL 430, or 420 with GL_ARB_compute_shader",
        ),
        (
            fragment("return b;", bound("<storage> b: vec4f")),
            300,
            1,
            "GLSL ES 300 has no storage buffers; the first version that does is GLSL ES 310",
        ),
        (
            fragment("\nreturn v * f32(u32(v.x));"),
            100,
            4,
            "GLSL ES 100 has no unsigned integers; the first version that does is GLSL ES 300",
        ),
        (
            fragment("return vec4f(f32(i32(v.x) << 1));"),
            120,
            3,
            "GLSL 120 has no bitwise operators and shifts; the first version that does is GLSL 130",
        ),
        (
            fragment("return mat2x4f(v, v) * v.xy;"),
            100,
            3,
            "GLSL ES 100 has no matrices that are not square; "
            "the first version that does is GLSL ES 300",
        ),
        (
            fragment("return dpdxFine(v);"),
            320,
            3,
            "GLSL ES 320 has no fine derivatives; "
            "the first version that does is GLSL 450, or 400 with GL_ARB_derivative_control",
        ),
        (
            sampling("textureGather(0, t, s, v.xy)", "texture_2d<f32>"),
            300,
            5,
            "GLSL ES 300 has no texture gathers; the first version that does is GLSL ES 310",
        ),
        (
            fragment("return vec4f(f32(extractBits(i32(v.x), 1, 2)));"),
            100,
            3,
            "GLSL ES 100 has no bitwise operators and shifts; "
            "the first version that does is GLSL ES 300",
        ),
        (
            fragment("return v;", "", "@location(0) @interpolate(flat) v: vec4f"),
            100,
            2,
            "GLSL ES 100 has no flat interpolation; the first version that does is GLSL ES 300",
        ),
    ],
)
def test_refusals(source, version, line, message):
    error = refusal(source, version=version)
    assert (error.line, error.message) == (line, message)


@pytest.mark.parametrize(
    ("source", "version", "extensions"),
    [
        (fragment("return v;"), 100, []),
        (fragment("return fwidth(v);"), 100, ["GL_OES_standard_derivatives"]),
        (fragment("return fwidth(v);"), 300, []),
        (fragment("return vec4f(bitcast<vec4i>(v));"), 150, ["GL_ARB_shader_bit_encoding"]),
        (fragment("return quantizeToF16(v);"), 330, ["GL_ARB_shading_language_packing"]),
        (sampling("textureSample(t, s, v.xyz)", "texture_3d<f32>"), 100, ["GL_OES_texture_3D"]),
        (sampling("textureGather(1, t, s, v.xy)", "texture_2d<f32>"), 330, ["GL_ARB_gpu_shader5"]),
        (
            sampling("textureSample(t, s, v.xyz, 1)", "texture_cube_array<f32>"),
            310,
            ["GL_EXT_texture_cube_map_array"],
        ),
        (
            fragment("return v;", "", "@location(0) @interpolate(linear) v: vec4f"),
            300,
            ["GL_NV_shader_noperspective_interpolation"],
        ),
        (
            fragment("return vec4f(f32(i));", "", "@builtin(sample_index) i: u32"),
            310,
            ["GL_OES_sample_variables"],
        ),
        (compute(""), 420, ["GL_ARB_compute_shader"]),
    ],
)
def test_extensions(source, version, extensions):
    made = glsl(source, version=version)
    assert made.reflection["extensions"] == extensions
    asked = [line.split()[1] for line in made.code.split("\n") if line.startswith("#extension")]
    assert asked == extensions


def test_a_choice_of_extensions():
    made = glsl(vertex("return vec4f(vec4h(v) * 2);", "enable f16;"))
    first, second = (
        "GL_EXT_shader_explicit_arithmetic_types_float16",
        "GL_AMD_gpu_shader_half_float",
    )
    assert made.reflection["extension_choices"] == [[[first], [second]]]
    assert_holds(made, f"#if defined({first})", f"#else #extension {second} : require #endif")


def test_each_feature_starts_at_a_real_version():
    for name, feature in FEATURES.items():
        assert {feature.desktop.core, feature.desktop.extended} <= {0, *DESKTOP_VERSIONS}, name
        assert {feature.es.core, feature.es.extended} <= {0, *ES_VERSIONS}, name

"""Stage inputs and outputs."""

import pytest

from glslang import assert_holds, glsl, glsl_of_each
from transforming import assert_transforms

STAGES = """
struct Out {
  @invariant @builtin(position) at: vec4f,
  @location(4) uv: vec2f,
  @location(1) @interpolate(flat) id: u32,
  @location(2) @interpolate(linear, centroid) fog: f32,
}
@vertex fn vs(@location(3) at: vec4f) -> Out { return Out(at, at.xy, 1, 2); }
@fragment fn fs(@location(1) @interpolate(flat) n: u32, @location(4) other: vec2f)
    -> @location(1) vec2f {
  return other * f32(n);
}
"""


def test_varyings_link_by_name_where_there_are_no_locations():
    vs, fs = glsl_of_each(STAGES, version=330)
    assert_holds(
        vs,
        "layout(location = 3) in vec4 in_at; out vec2 varying_at_4; flat out uint varying_at_1;",
        "noperspective centroid out float varying_at_2;",
        "invariant gl_Position;",
    )
    assert_holds(fs, "flat in uint varying_at_1; in vec2 varying_at_4;")


def test_varyings_keep_their_names_where_there_are_locations():
    fs = glsl(STAGES, entry_point="fs", version=310)
    assert_holds(
        fs, "layout(location = 1) flat in uint in_n; layout(location = 4) in vec2 in_other;"
    )


def test_the_reflection_names_what_must_be_bound_before_linking():
    vs, fs = glsl_of_each(STAGES, version=140)
    assert "layout" not in vs.code + fs.code
    assert vs.reflection["inputs"][0]["target"] == {"name": "in_at"}
    assert fs.reflection["outputs"][0]["target"] == {"name": "out_color"}


@pytest.mark.parametrize("version", [100, 110, 120])
def test_legacy_words(version):
    source = """
        struct Out { @builtin(position) at: vec4f, @location(0) uv: vec2f }
        @vertex fn vs(@location(0) at: vec4f) -> Out { return Out(at, at.xy); }
        @fragment fn fs(o: Out) -> @location(0) vec2f { return o.uv; }"""
    vs, fs = glsl_of_each(source, version=version)
    assert_holds(vs, "attribute vec4 in_at; varying vec2 varying_at_0;")
    assert_holds(fs, "varying vec2 varying_at_0;", "gl_FragData[0] = vec4(out_color, vec2(0.0));")


def test_halves_cross_as_floats():
    source = "enable f16; @fragment fn fs(@location(0) h: f16) -> @location(0) f16 { return h; }"
    assert_holds(glsl(source, vulkan=True), "in float in_h;", "out float out_color;")


def test_dual_source_blending_and_depth():
    source = """enable dual_source_blending;
        struct Out {
          @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f,
          @builtin(frag_depth) depth: f32, @builtin(sample_mask) mask: u32,
        }
        @fragment fn fs() -> Out { return Out(); }"""
    made = glsl(source)
    assert_holds(made, "layout(location = 0, index = 1) out vec4 out_b;", "gl_FragDepth = result.")
    assert_holds(made, "gl_SampleMask[0] = int(result.mask);")


def test_a_half_crosses_as_a_float():
    source = """
        enable f16;
        @fragment fn fs(@location(0) x: f16) { let y = x; }"""
    expected = """
        var<private> in_x_f16: f16
        @location(0) var<input> in_x: f32

        fn fs(x: f16) {
          let y = x
        }

        @fragment(fs)
        fn main() {
          in_x_f16 = f16(in_x)
          fs(in_x_f16)
        }"""
    names = ["interface_variables", "glsl_builtin_variables", "glsl_varyings"]
    assert_transforms(names, source, expected, target="glsl")

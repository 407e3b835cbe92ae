import re

import pytest

from wide_hlsl import agrees, back_in_glsl, hlsl_of, listing_of, model_of, refusal_of


@pytest.mark.parametrize("query", ["helperInvocationEXT()", "gl_HelperInvocation"])
def test_the_helper_query(query):
    source = f"""layout(location = 0) out vec4 color;
        void main() {{ color = vec4({query}); }}"""
    made = agrees(source, "expect.color = [0, 0, 0, 0]", "frag", "EXT_demote_to_helper_invocation")
    assert "IsHelperLane()" in made.code and model_of(made) == "6.6"


@pytest.mark.parametrize("query", ["helperInvocationEXT()", "gl_HelperInvocation"])
def test_the_helper_query_sees_a_demotion(query):
    source = f"""layout(location = 0) out vec2 color;
        void main() {{
            bool before = {query};
            if (gl_FragCoord.x < 1.0) demote;
            color = dFdx(vec2(before, {query}));
        }}"""
    listing = listing_of(hlsl_of(source, "frag", "EXT_demote_to_helper_invocation"))
    calls = re.findall(r"; (IsHelperLane|Discard)\(", listing)
    assert calls == ["IsHelperLane", "Discard", "IsHelperLane"]


@pytest.mark.parametrize(("size", "warns"), [("1.0", False), ("float(gl_VertexIndex)", True)])
def test_only_vulkan_has_a_point_size(size, warns):
    source = f"void main() {{ gl_Position = vec4(1); gl_PointSize = {size}; }}"
    message = "the point size is dropped: D3D12 draws every point as one pixel"
    assert [each.message for each in hlsl_of(source, "vert").warnings] == [message] * warns
    made = hlsl_of(source, "vert", vulkan=True)
    assert "gl_PointSize = " in back_in_glsl(made) and not made.warnings


@pytest.mark.parametrize(
    ("stage", "needs", "code", "semantic", "model"),
    [
        ("vert", "EXT_multiview", "o = gl_ViewIndex", "SV_ViewID", "6.1"),
        ("frag", "EXT_multiview", "o = gl_ViewIndex", "SV_ViewID", "6.1"),
        ("frag", "EXT_fragment_shading_rate", "o = gl_ShadingRateEXT", "SV_ShadingRate", "6.4"),
        (
            *("vert", "EXT_fragment_shading_rate", "o = gl_PrimitiveShadingRateEXT = 5"),
            *("SV_ShadingRate", "6.4"),
        ),
        (
            *("frag", "NV_conservative_raster_underestimation", "o = float(gl_FragFullyCoveredNV)"),
            *("SV_InnerCoverage", "6.0"),
        ),
    ],
)
def test_a_value_with_a_semantic(stage, needs, code, semantic, model):
    source = f"layout(location = 0) out float o; void main() {{ {code}; }}"
    made = hlsl_of(source, stage, needs)
    assert f": {semantic};" in made.code and model_of(made) == model
    name = "gl_" + code.partition("gl_")[2].split()[0].rstrip(")")
    assert name in back_in_glsl(hlsl_of(source, stage, needs, vulkan=True))


def test_what_only_vulkan_has():
    source = """layout(post_depth_coverage) in; layout(location = 0) out int o;
        void main() { o = gl_SampleMaskIn[0] + gl_DeviceIndex; }"""
    needs = "ARB_post_depth_coverage EXT_device_group"
    code = back_in_glsl(hlsl_of(source, "frag", needs, vulkan=True))
    assert "post_depth_coverage" in code and "gl_DeviceIndex" in code
    assert "`post_depth_coverage`" in refusal_of(source, "frag", needs)

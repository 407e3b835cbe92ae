import re

import pytest

from wide_hlsl import hlsl_of, listing_of, refusal_of

SOURCE = """layout(location = 0) in vec2 uv;
    layout(location = 1) in Surface {{ float fog; flat float level; float more[2]; }} surface;
    layout(location = 0) out vec4 color;
    float shifted() {{ return interpolateAtOffset(uv, vec2(-0.26, 0.5)).y; }}
    void main() {{
        color.x = shifted();
        color.y = interpolateAtSample(surface.{}, 3);
        color.z = interpolateAtCentroid(uv.x);
        color.w = interpolateAtCentroid(surface.level);
    }}"""


@pytest.mark.parametrize("optimization", [0, 3])
def test_dxil_evaluates_each_input(optimization):
    listing = listing_of(hlsl_of(SOURCE.format("fog"), "frag"), optimization=optimization)
    # The signature's element, the component, and the rest. Element 0 is the position.
    found = re.findall(r"eval(\w+)\.f32\(i32 \d+, i32 (\d), i32 0, i8 (\d)(.*?)\)", listing)
    assert set(found) >= {("SampleIndex", "2", "0", ", i32 3"), ("Centroid", "1", "0", "")}
    assert ("Snapped", "1", "1", ", i32 -5, i32 7") in found
    assert all(element != "3" for _, element, _, _ in found)


def test_what_dxc_cannot_follow_is_refused():
    assert "`interpolateAtSample`" in refusal_of(SOURCE.format("more[1]"), "frag")
    assert "go through GLSL" in refusal_of(SOURCE.format("fog"), "frag", vulkan=True)

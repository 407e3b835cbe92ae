import pytest

from gpu import draw
from transforming import assert_transforms


def test_w_is_inverted():
    source = "@fragment fn main(@builtin(position) p: vec4f) {}"
    expected = """
        fn main(@builtin(position) p: vec4<f32>) {
          main_body(vec4<f32>(p.xyz, 1.0 / p.w))
        }"""
    assert_transforms(["wrap_entry_point", "position_w"], source, expected, function="main")


@pytest.mark.parametrize("format", ["hlsl", "spirv"])
def test_a_fragment_sees_the_reciprocal_of_the_clip_w(format):
    source = """
        @vertex fn vs(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
            return vec4f(f32(n & 2) * 2 - 1, f32(n & 1) * 4 - 1, 0.5, 1) * 4;
        }
        @fragment fn fs(@builtin(position) p: vec4f) -> @location(0) vec4f { return p; }"""
    keys = 'size = [2, 2]\ntargets.color.format = "rgba32float"'
    assert draw(source, keys, format)["color"][0, 1].tolist() == [1.5, 0.5, 0.5, 0.25]

"""A source with no entry point gives a valid compute shader with all its declarations."""

import pytest

from glslang import assert_holds, glsl
from transforming import assert_transforms


@pytest.mark.parametrize("options", [{}, {"vulkan": True}, {"es": True}])
def test_what_only_a_fragment_shader_can_do(options):
    source = """enable chromium_experimental_pixel_local;
        struct Tile { a: u32 }
        var<pixel_local> tile: Tile;
        var<immediate> first: f32;
        var<immediate> second: f32;
        fn slope(x: f32) -> f32 { return dpdx(x); }
        fn cut(x: f32) { if slope(x) > 1 { discard; } }
        fn plain() -> f32 { tile.a++; return first + second; }"""
    made = glsl(source, **options)
    assert_holds(
        made, "#ifdef FRAGMENT_STAGE float slope(", "#endif #ifdef FRAGMENT_STAGE void cut("
    )
    assert_holds(made, "#endif float plain()", "local_size_x = 1")


@pytest.mark.parametrize("options", [{}, {"vulkan": True}, {"es": True}])
def test_what_nothing_uses(options):
    source = """const scale = 2.5;
        const pair = array(1, 2);
        const vast = 1e300;
        override count = 3u;
        override open: f32;
        @group(0) @binding(0) var image: texture_2d<f32>;
        fn last(list: ptr<storage, array<u32>>) -> u32 { return list[arrayLength(list) - 1]; }
        fn bump(n: ptr<workgroup, atomic<u32>>) { atomicAdd(n, 1); }"""
    made = glsl(source, **options)
    assert_holds(made, "const float scale = 2.5;", "const int pair[2]", "const uint count = 3u;")
    assert_holds(made, "2D image;", "uint last()", "atomicAdd(bump_n, 1u)")


def test_a_second_block_of_immediates_becomes_a_uniform_buffer():
    source = """
        var<immediate> first: f32;
        var<immediate> second: f32;
        fn sum() -> f32 { return first + second; }"""
    expected = """
        var<immediate> first: f32
        var<uniform> second: f32

        fn sum() -> f32 {
          return first + second
        }

        @compute @workgroup_size(1u, 1u, 1u)
        fn empty_entry_point() {}"""
    names = ["empty_entry_point", "glsl_library"]
    assert_transforms(names, source, expected, target="glsl")

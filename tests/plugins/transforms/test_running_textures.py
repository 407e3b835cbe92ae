"""Texture bounds and external textures, run through HLSL and DXC on Vulkan."""

import numpy as np
import pytest

from gpu import draw

SRGB_DECODE = [2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045, 0, 0]
SRGB_ENCODE = [1 / 2.4, 1.055**2.4, 0, 12.92, 0.0031308, -0.055, 0]


def results(declarations, expressions, **inputs):
    """The vec4f that each expression gives. `one` is a 1 that no compiler can see."""
    stores = " ".join(f"results[{n}] = {text};" for n, text in enumerate(expressions))
    source = f"""
        {declarations}
        @group(1) @binding(0) var<storage, read_write> results: array<vec4f, {len(expressions)}>;
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
          let one = i32(id.x) + 1;
          {stores}
        }}"""
    return np.array(draw(source, {"dispatch": [1, 1, 1], "inputs": inputs})["results"])


def test_a_load_out_of_bounds_gives_the_last_texel():
    layers = [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]
    loads = ["vec2(9 * one, 0), 0, 0", "vec2(0, -one), 0, 0", "vec2(0), 5 * one, 0"]
    loads += ["vec2(one), 0, 3 * one", "vec2(one), -one, -one"]
    actual = results(
        "@group(0) @binding(0) var t: texture_2d_array<f32>;",
        [f"textureLoad(t, {each})" for each in loads],
        t={"size": [2, 2, 2], "format": "r32float", "levels": [layers, [[[10]], [[20]]]]},
    )
    assert actual[:, 0].tolist() == [2, 3, 5, 10, 20]


def test_a_store_out_of_bounds_writes_nothing():
    source = """
        @group(0) @binding(0) var image: texture_storage_2d_array<r32uint, write>;
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
          let one = i32(id.x) + 1;
          textureStore(image, vec2(one, 0), one, vec4(7u));
          textureStore(image, vec2(2 * one, 0), 0, vec4(1u));
          textureStore(image, vec2(0, -one), 0, vec4(2u));
          textureStore(image, vec2(0), 2 * one, vec4(3u));
        }"""
    image = draw(source, {"dispatch": [1, 1, 1], "inputs": {"image": {"size": [2, 1, 2]}}})["image"]
    assert image.ravel().tolist() == [0, 0, 0, 7]


def read_video(expressions, **video):
    declarations = """
        @group(0) @binding(0) var video: texture_external;
        @group(0) @binding(1) var s: sampler;
        fn at(t: texture_external, x: f32, y: f32) -> vec4f {
          return textureSampleBaseClampToEdge(t, s, vec2(x, y));
        }"""
    sampler = {"filter": "linear", "address": "repeat"}
    return results(declarations, expressions, video=video, s=sampler)


def test_one_plane_is_cropped_and_flipped_with_nothing_from_outside():
    row = [[value, 0, 0, 0.5] for value in (100, 1, 2, 100)]
    actual = read_video(
        [
            *["at(video, 0, 0)", "at(video, 0.5, 0.5)", "at(video, 7, 1)"],
            *["textureLoad(video, vec2(0))", "textureLoad(video, vec2(5 * one))"],
            "vec4f(vec2f(textureDimensions(video)), 0, 0.5)",
        ],
        values=[row],
        transform=[-0.5, 0, 0, 1, 0.75, 0],
        picture_size=[2, 1],
    )
    assert actual[:, 0] == pytest.approx([2, 1.5, 1, 2, 1, 2], abs=0.01)
    assert actual[:, 3] == pytest.approx([0.5] * 6)


def test_two_planes_of_different_sizes_become_rgb():
    matrix = np.array([[1, 0, 1.5, -0.75], [1, -0.25, -0.5, 0.375], [1, 2, 0, -1]])
    actual = read_video(
        ["at(video, 0, 0)", "textureLoad(video, vec2(2, 0))"],
        values=[[0.1, 0.2, 0.3, 0.4]],
        chroma=[[[0.5, 0.75], [0.25, 0.5]]],
        yuv_to_rgb=matrix.tolist(),
    )
    expected = [[*matrix @ yuv, 1] for yuv in ([0.1, 0.5, 0.75, 1], [0.3, 0.25, 0.5, 1])]
    assert actual == pytest.approx(np.array(expected), abs=1e-5)


def test_the_gamut_changes_in_linear_light():
    def decode(x):
        return np.sign(x) * np.where(
            abs(x) < 0.04045, abs(x) / 12.92, ((abs(x) + 0.055) / 1.055) ** 2.4
        )

    colour, gamut = (
        np.array([0.02, 0.5, -0.8]),
        np.array([[0.5, 0, 0], [0.25, 0.5, 0], [0, 0.25, 1]]),
    )
    (actual,) = read_video(
        ["at(video, 0.5, 0.5)"],
        values=[[[*colour.tolist(), 0.25]]],
        decode=SRGB_DECODE,
        gamut=gamut.T.tolist(),
        encode=SRGB_ENCODE,
    )
    assert decode(actual[:3]) == pytest.approx(gamut @ decode(colour), rel=1e-3)
    assert actual[3] == 0.25


def test_a_plain_texture_does_not_wrap_at_its_edge():
    actual = results(
        "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;",
        [f"textureSampleBaseClampToEdge(t, s, vec2({x}, 0))" for x in (0, 0.5, 1.25)],
        t=[[1, 3]],
        s={"filter": "linear", "address": "repeat"},
    )
    assert actual[:, 0] == pytest.approx([1, 2, 3], abs=0.01)

"""A texture is held in its own format, and is worked on in blocks."""

import io
import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from command_line import command
from gpu import check_everywhere, session
from gpu_project import write_project
from shaderbuild.plugin import Texture
from shaderbuild.tables import Table
from shaderbuild.testing.image_comparison import ImageOutput, ImageRule
from shaderbuild.testing.previews import preview
from shaderbuild.testing.reading.folders import Folder
from shaderbuild.testing.reading.textures import Need, read_texture

SIDE = 2048
COPY = """@group(0) @binding(0) var image: texture_2d<f32>;
@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(image, vec2u(at.xy), 0);
}"""
RAMP = """@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return at.xyxy / 4096;
}"""
CONFIG = """[project]
sources = ["*.wgsl"]
[targets.d3d12]
format = "dxil"
[targets.desktop]
format = "glsl"
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize(
    ("source", "keys", "flags", "result"),
    [
        (COPY, 'inputs.image = { file = "N.png", mips = true }', [], "agrees"),
        (RAMP, 'size = [N, N]\nexpect.color = "golden N.png"', ["--update"], "agrees"),
        (RAMP, 'size = [N, N]\nexpect.color = "N.png"', [], "differs"),
    ],
    ids=["input", "golden", "report"],
)
def test_no_process_takes_six_times_a_textures_size(tmp_path, source, keys, flags, result):
    session("glsl")
    (tmp_path / "shaderbuild.toml").write_text(CONFIG)
    (tmp_path / "a.wgsl").write_text(source)
    for name, side in (("small", 16), ("large", SIDE)):
        Image.new("RGBA", (side, side), (255, 0, 0, 255)).save(tmp_path / f"{side}.png")
        test = '[[test]]\nshader = "a.wgsl"\n' + keys.replace("N", str(side))
        (tmp_path / f"{name}.test.toml").write_text(test)
    words = [sys.executable, Path(__file__).with_name("peak_memory.py"), tmp_path, *flags]
    found = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    assert set(found["results"]) == {result}
    assert 1 < max(found["rises"]) / (SIDE * SIDE * 4) < 6


def test_an_image_past_the_limit_is_refused_by_its_header(tmp_path):
    file = io.BytesIO()
    Image.new("L", (1, 1)).save(file, "PNG")
    data = file.getvalue()
    header = b"IHDR" + struct.pack(">2I", 20000, 8192) + data[24:29]
    test = '[[test]]\nshader = "copy.wgsl"\ninputs.image = "vast.png"'
    write_project(tmp_path, {"copy.wgsl": COPY, "divide.test.toml": test})
    vast = data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    (tmp_path / "shaders/vast.png").write_bytes(vast)
    run = command("test", "-c", tmp_path)
    assert run.code == 2
    assert "it is 20000x8192, and the limit is 67,108,864 texels" in run.out


@pytest.mark.parametrize(
    ("dimension", "shape"),
    [("2d", (1, 131, 301)), ("2d", (3, 75, 99)), ("3d", (5, 131, 301)), ("3d", (41, 30, 33))],
)
def test_each_mip_level_is_the_mean_of_the_one_before(tmp_path, dimension, shape):
    values = np.random.RandomState(0).random_sample(shape)
    need = Need(title="it", dimension=dimension, arrayed=dimension == "2d")
    inputs = Table({"a": {"values": values, "mips": True}})
    texture = read_texture(inputs, "a", need, Folder(tmp_path, tmp_path, {}))
    assert len(texture.levels) == max(shape).bit_length()
    for data in texture.levels:
        np.testing.assert_allclose(np.frombuffer(data, "<f4"), values.ravel(), rtol=1e-6)
        z, y, x = (min(2, n) for n in values.shape)
        z = z if dimension == "3d" else 1
        d, h, w = np.array(values.shape) // (z, y, x)
        values = values[: d * z, : h * y, : w * x].reshape(d, z, h, y, w, x).mean(axis=(1, 3, 5))


def test_noise_does_not_start_again_in_each_block(tmp_path):
    inputs = Table({"a": {"generate": "noise", "seed": 5, "size": [301, 131]}})
    texture = read_texture(inputs, "a", Need(title="it"), Folder(tmp_path, tmp_path, {}))
    noise = np.random.RandomState(5).random_sample(301 * 131 * 4)
    assert texture.levels == [np.rint(noise * 255).astype(np.uint8).tobytes()]


def test_a_lone_wrong_pixel_of_a_large_image_is_named_and_shown():
    size = (1500, 800, 2)
    texture = Texture(format="rg8unorm", size=size, levels=[bytes(1500 * 800 * 4)])
    actual = np.ones((2, 800, 1500, 2), np.uint8)
    actual[1, 703, 1401, 1] = 255
    output = ImageOutput("a", texture, ImageRule(), texture.levels[0])
    mismatch = output.against_expected(actual.tobytes())
    assert (mismatch.count, [each.field for each in mismatch.first]) == (1, ["a[1401, 703, 1].g"])
    shown = preview(*mismatch.images)
    picture = np.asarray(Image.open(io.BytesIO(shown.actual)))
    assert (picture.shape, shown.largest) == ((400, 375, 3), 1)
    assert np.argwhere(picture == 255).tolist() == [[(800 + 703) // 4, 1401 // 4, 1]]


def test_runners_copy_every_strip_of_a_large_texture():
    source = """@group(0) @binding(0) var given: texture_2d_array<u32>;
        @group(0) @binding(1) var taken: texture_storage_2d_array<r32uint, write>;
        @compute @workgroup_size(10, 10) fn main(@builtin(global_invocation_id) at: vec3u) {
            textureStore(taken, at.xy, at.z, textureLoad(given, at.xy, at.z, 0) + 1);
        }"""
    values = np.arange(2 * 500 * 610, dtype=np.uint32).reshape(2, 500, 610)
    keys = {"dispatch": [61, 50, 2], "inputs": {"given": values}, "expect": {"taken": values + 1}}
    for format in ("hlsl", "glsl"):
        check_everywhere(source, keys, format=format)

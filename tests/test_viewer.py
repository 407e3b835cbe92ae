"""The sample's SDL3 program, offscreen, beside a real `shaderbuild watch`."""

import shutil
import struct
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from native import run
from processes import eventually
from sdl import compile_with_sdl

pytestmark = pytest.mark.install

SAMPLE = Path(__file__).resolve().parent.parent / "sample_project" / "viewer"


@contextmanager
def running(command, log, **keywords):
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, **keywords) as it,
    ):
        try:
            yield it
        finally:
            it.terminate()


def tiles(path):
    """The colours of the first two tiles of the top row."""
    data = path.read_bytes()
    (start,), (width, height) = (
        struct.unpack_from("<I", data, 10),
        struct.unpack_from("<ii", data, 18),
    )
    row = start + (height - 1) * width * 4
    return [tuple(data[row + x * 4 : row + x * 4 + 3][::-1]) for x in (0, width // 8)]


def test_an_edit_changes_the_picture_and_a_broken_one_does_not(tmp_path):
    folder = shutil.copytree(SAMPLE, tmp_path / "viewer", ignore=shutil.ignore_patterns("build"))
    shader, picture, log = folder / "shaders/backdrop.wgsl", tmp_path / "a.bmp", tmp_path / "log"
    source = shader.read_text("utf-8")
    command = [sys.executable, "-m", "shaderbuild"]
    run(*command, "build", cwd=folder)
    offscreen = compile_with_sdl("-Ibuild", "viewer.c", "-o", "viewer", cwd=folder)

    with (
        running([*command, "watch"], tmp_path / "watch.log", cwd=folder),
        running(
            [folder / "viewer", folder / "build/shaders.pack", picture], log, env=offscreen
        ) as viewer,
    ):

        def shown(number, text=None):
            if text is not None:
                shader.with_suffix(".new").write_text(text, "utf-8")
                shader.with_suffix(".new").replace(shader)
            eventually(
                lambda: log.read_text().count("saved") >= number or viewer.poll() is not None
            )
            assert viewer.poll() is None, log.read_text()
            return tiles(picture)

        assert shown(1) == [(51, 153, 255), (26, 77, 128)]
        red = source.replace("vec3f(0.2, 0.6, 1.0)", "vec3f(1, 0, 0)")
        assert shown(2, red) == [(255, 0, 0), (128, 0, 0)]
        assert shown(3, source + "oops") == [(255, 0, 0), (128, 0, 0)]
        # The viewer's clock stands at half a second, so this moves the tiles by one.
        moved = red.replace("frame.seconds / 4", "vec2(frame.seconds, 0)")
        # It finds its slots in the reflection, so other declarations can come ahead of its own.
        moved = moved.replace("@group(0)", "@group(1)")
        moved += "@group(0) @binding(0) var<uniform> a: f32;"
        moved += "@group(0) @binding(1) var b: texture_2d<f32>;"
        assert shown(4, moved) == [(128, 0, 0), (255, 0, 0)]
        greedy = "@group(1) @binding(0) var<storage> more: vec3f;" + red.replace("TINT *", "more *")
        assert shown(5, greedy) == [(128, 0, 0), (255, 0, 0)]
        assert "needs resources that the viewer does not bind" in log.read_text()

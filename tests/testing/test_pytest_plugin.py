import subprocess
import sys

import pytest

from gpu import session
from gpu_project import write_project

MORE = """shader = "divide.wgsl"
inputs.values = [1]
test = [
    { name = "wrong", expect.values = [8] },
    { name = "listed", expect.values = [8], known.reason = "not yet" },
    { name = "mistaken", expect.value = [8] },
]"""
BODIES = """
struct Body { position: vec3f, id: u32, spin: mat2x3f }
@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(1) var<storage, read> moves: array<vec3f>;
@group(0) @binding(2) var image: texture_2d<f32>;
@compute @workgroup_size(2) fn advance(@builtin(local_invocation_index) i: u32) {
    bodies[i].position += moves[i];
    bodies[i].spin[1].z = 5;
    bodies[i].id++;
}
@fragment fn invert(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return 1 - textureLoad(image, vec2u(at.xy), 0);
}"""
PYTHON = """
import numpy as np

def test_plain(run_shader):
    given = np.arange(4, dtype=np.uint32)
    values = run_shader("shaders/divide.wgsl", inputs={"values": given})["values"]
    assert values.dtype == np.uint32 and values.tolist() == [7, 7, 3, 2]

def test_structured(run_shader):
    moves = np.array([[1, 2, 3], [4, 5, 6]])
    keys = {"entry_point": "advance", "dispatch": np.array([1, 1])}
    once = run_shader("shaders/bodies.wgsl", inputs={"moves": moves}, **keys)["bodies"]
    twice = run_shader("shaders/bodies.wgsl", inputs={"moves": moves, "bodies": once}, **keys)
    assert (twice["bodies"]["position"] == 2 * moves).all()
    assert twice["bodies"]["id"].tolist() == [2, 2]
    assert twice["bodies"]["spin"][0].tolist() == [[0, 0, 0], [0, 0, 5]]

def test_image(run_shader):
    image = np.linspace(0, 1, 24, dtype=np.float32).reshape(2, 3, 4)
    out = run_shader("shaders/bodies.wgsl", fragment="invert", size=(3, 2), inputs={"image": image})
    np.testing.assert_allclose(out["color"], 1 - image)

def test_that_fails(run_shader):
    run_shader("shaders/divide.wgsl", inputs={"values": [1]}, expect={"values": np.array([9])})
"""


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    session(references=())
    folder = tmp_path_factory.mktemp("pytest")
    (folder / "stranger.test.toml").write_text("another tool's file")
    (folder / "game").mkdir()
    write_project(folder / "game", {"more.test.toml": MORE, "bodies.wgsl": BODIES})
    (folder / "game/test_arrays.py").write_text(PYTHON)
    words = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider"]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    "line",
    [
        "divide.test.toml::division by zero gives the dividend PASSED",
        "more.test.toml::wrong FAILED",
        "more.test.toml::listed XFAIL",
        "more.test.toml::mistaken FAILED",
        "test_plain PASSED",
        "test_structured PASSED",
        "test_image PASSED",
        "test_that_fails FAILED",
        "values[0]: expected 8, but got 7",
        "values[0]: expected 9, but got 7",
        "did you mean 'values'?",
        "shaders ran on ",
        "3 failed, 4 passed, 1 xfailed",
    ],
)
def test_pytest_reports(output, line):
    assert line in output


def test_a_run_with_no_shader_test_loads_none_of_the_test_stage():
    code = "import sys, shaderbuild.testing.pytest_plugin; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

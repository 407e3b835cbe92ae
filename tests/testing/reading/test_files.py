"""Values from files, and golden files."""

import json
import struct
import tomllib

import numpy as np
import pytest
from PIL import Image

from gpu import assert_passed, session
from shaderbuild.builder.config import Target
from shaderbuild.testing.reading.files import read_tests, spec_from
from shaderbuild.testing.session import Session, Settings

SOURCE = """
struct Sum { total: vec3f, count: u32 }
@group(0) @binding(0) var<storage, read_write> points: array<vec3f>;
@group(0) @binding(1) var<storage, read_write> sum: Sum;
@group(0) @binding(2) var image: texture_2d<f32>;
@group(0) @binding(3) var sky: texture_cube<f32>;
@group(0) @binding(4) var how: sampler;
@compute @workgroup_size(1) fn add() {
    sum = Sum(points[0] + points[1], arrayLength(&points));
    points[0] *= 2;
}
@fragment fn copy(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(image, vec2u(at.xy), 0);
}
@fragment fn look_up() -> @location(0) vec4f { return textureSample(sky, how, vec3f(0, 1, 0)); }
"""
ADD = 'entry_point = "add"\ninputs.points = [[1, 2, 3], [10, 20, 30]]\n'
COPY = 'entry_point = "copy"\nsize = [2, 1]\n'
PIXELS = np.array([[[255, 0, 51, 255], [0, 102, 0, 255]]], np.uint8)


@pytest.fixture
def run(tmp_path):
    (tmp_path / "a.wgsl").write_text(SOURCE)

    def run(keys, warm=None):
        spec = spec_from({"shader": "a.wgsl", **tomllib.loads(keys)}, tmp_path)
        return (warm or session(references=())).run(spec)

    return run


def test_an_input_for_a_resource_that_only_another_entry_point_uses_is_ignored(run):
    given = ADD + "inputs.image.fill = [1, 0, 0, 1]\nexpect.sum.total = [11, 22, 33]\n"
    assert_passed(run(given))
    assert "does not use 'points'" in run(given + 'bind.points = "others"').message
    assert "does not write 'image'" in run(given + "expect.image = [1, 0, 0, 1]").message


@pytest.fixture(scope="module")
def updating():
    session(references=())
    with Session(None, Settings(update=True, references=["wgpu"])) as opened:
        yield opened


@pytest.mark.parametrize("name", ["p.npy", "p.json", "p.bin"])
def test_a_buffer_comes_from_a_file(run, tmp_path, name):
    points = [[1, 2, 3], [10, 20, 30], [0, 0, 0]]
    np.save(tmp_path / "p.npy", np.array(points, ">f8", order="F"))
    (tmp_path / "p.json").write_text(json.dumps(points), encoding="utf-8-sig")
    (tmp_path / "p.bin").write_bytes(b"".join(struct.pack("<3f4x", *each) for each in points))
    expect = "expect.sum = { total = [11, 22, 33], count = 3 }"
    assert_passed(run(f'entry_point = "add"\ninputs.points = "{name}"\n{expect}'))


@pytest.mark.parametrize("name", ["rgba.png", "rgb.png", "palette.png", "bytes.npy", "floats.npy"])
def test_a_texture_comes_from_a_file(run, tmp_path, name):
    Image.fromarray(PIXELS).save(tmp_path / "rgba.png")
    Image.fromarray(PIXELS[..., :3]).save(tmp_path / "rgb.png")
    Image.fromarray(PIXELS[..., :3]).quantize(2).save(tmp_path / "palette.png")
    np.save(tmp_path / "bytes.npy", PIXELS)
    np.save(tmp_path / "floats.npy", PIXELS[..., :3] / 255)
    expect = "expect.color = [[1, 0, 0.2, 1], [0, 0.4, 0, 1]]"
    assert_passed(run(f'{COPY}inputs.image = "{name}"\n{expect}'))


def test_sixteen_bits_of_grey_keep_their_precision(run, tmp_path):
    Image.fromarray(np.array([[1, 65535]], np.uint16)).save(tmp_path / "height.png")
    expect = "expect.color = [[1.5259e-5, 0, 0, 1], [1, 0, 0, 1]]\ntolerance.absolute = 1e-8"
    assert_passed(run(f'{COPY}inputs.image = "height.png"\n{expect}'))


@pytest.mark.parametrize("files", ['"all.png"', json.dumps([f"{n}.png" for n in range(6)])])
def test_a_cube_comes_from_six_images_or_from_one_tall_one(run, tmp_path, files):
    faces = np.arange(6, dtype=np.uint8).reshape(6, 1) * 51
    Image.fromarray(faces).save(tmp_path / "all.png")
    for index, face in enumerate(faces):
        Image.fromarray(face[None]).save(tmp_path / f"{index}.png")
    assert_passed(
        run(
            f'entry_point = "look_up"\ninputs.sky.file = {files}\nexpect.color = [0.4, 0.4, 0.4, 1]'
        )
    )


@pytest.mark.parametrize(
    ("keys", "name", "message"),
    [
        (COPY + "inputs.image", "cut.png", "cut.png cannot be read: it is not a whole PNG"),
        (COPY + "inputs.image", "objects.npy", "objects.npy cannot be read: it is not a .npy file"),
        ('entry_point = "add"\ninputs.points', "odd.npy", "expected array<vec3<f32>> (3 numbers)"),
        ('entry_point = "add"\ninputs.points', "odd.bin", "(16 bytes), but got 20 bytes"),
        ('entry_point = "add"\ninputs.points', "cut.json", "cut.json cannot be read"),
    ],
)
def test_a_bad_file_is_named(run, tmp_path, keys, name, message):
    Image.fromarray(PIXELS).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:44])
    np.save(tmp_path / "objects.npy", np.array([{}]))
    np.save(tmp_path / "odd.npy", np.zeros(4))
    (tmp_path / "odd.bin").write_bytes(bytes(20))
    (tmp_path / "cut.json").write_text("[[1, 2")
    outcome = run(f'{keys} = "{name}"')
    assert outcome.status == "invalid"
    assert message in outcome.message


@pytest.mark.parametrize(
    ("keys", "name", "before", "after"),
    [
        (ADD + "expect.sum", "g/sum.json", "30]", "31]"),
        (ADD + "expect.sum", "sum.bin", "30]", "31]"),
        (ADD + "expect.points", "points.npy", "30]", "31]"),
        (COPY + "inputs.image.fill = 0.25\nexpect.color", "color.png", "0.25", "0.5"),
        (COPY + "inputs.image.fill = 0.25\nexpect.color", "color.npy", "0.25", "0.251"),
    ],
)
def test_a_golden_is_written_kept_and_replaced(run, updating, tmp_path, keys, name, before, after):
    keys = f'{keys} = "{name}"'
    changed = keys.replace(before, after)
    assert run(keys).status == "invalid"
    assert assert_passed(run(keys, updating)).notes == [f"wrote {(tmp_path / name).name}"]
    assert_passed(run(keys))
    assert assert_passed(run(keys, updating)).notes == []
    assert run(changed).status == "failed"
    assert_passed(run(changed, updating))
    assert (run(changed).status, run(keys).status) == ("passed", "failed")


def test_a_path_from_the_projects_folder_is_explained(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.test.toml").write_text("[[test]]\nshader = 'in/a.test.toml'")
    (spec,) = read_tests(tmp_path / "in/a.test.toml", tmp_path)
    assert "paths start at the test file's folder" in session(references=()).run(spec).message


def test_a_golden_buffer_is_readable(run, updating, tmp_path):
    run(ADD + 'expect.sum = "sum.json"', updating)
    assert json.loads((tmp_path / "sum.json").read_text()) == {"total": [11, 22, 33], "count": 2}


def test_no_golden_is_written_from_runs_that_disagree(run, updating, tmp_path):
    (tmp_path / "lazy.hlsl").write_text("[numthreads(1, 1, 1)] void add() {}")
    outcome = run(ADD + 'expect.sum = "sum.json"\nhlsl = "lazy.hlsl"', updating)
    assert outcome.status == "failed"
    assert "sum.json was not written" in outcome.notes[0]
    assert not (tmp_path / "sum.json").exists()


def test_no_golden_is_written_while_a_target_does_not_run(run, tmp_path):
    (tmp_path / "broken.hlsl").write_text("oops")
    targets = [Target("web", "wgsl", {}), Target("pc", "hlsl", {})]
    with Session(None, Settings(update=True, references=()), targets) as both:
        outcome = run(ADD + 'expect.sum = "sum.json"\nhlsl = "broken.hlsl"', both)
        assert outcome.notes == ["sum.json was not written, because a target did not run"]
        assert not (tmp_path / "sum.json").exists()
        assert "no reference ran" in run(ADD + 'expect.sum = "sum.json"', both).notes[0]


def test_a_golden_grows_with_its_buffer(run, updating, tmp_path):
    (tmp_path / "points.json").write_text("[[2, 4, 6]]")
    assert_passed(run(ADD + 'expect.points = "points.json"', updating))
    assert json.loads((tmp_path / "points.json").read_text()) == [[2, 4, 6], [10, 20, 30]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "mes shaders é").mkdir()
    (tmp_path / "mes shaders é/a.wgsl").write_text(SOURCE, encoding=encoding, newline="\r\n")
    text = f"shader = 'mes shaders é\\a.wgsl'\n[[test]]\n{ADD}expect.sum.count = 2\n"
    (tmp_path / "a.test.toml").write_text(text, encoding=encoding, newline="\r\n")
    (spec,) = read_tests(tmp_path / "a.test.toml", tmp_path)
    assert_passed(session(references=()).run(spec))

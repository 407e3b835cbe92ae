"""GLSL on a real OpenGL driver."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from gpu import SPECS, assert_passed, case_outcome, check, outcome_of, session
from needs import missing
from shaderbuild.builder.config import Target, load_config
from shaderbuild.testing.reading.files import read_tests, spec_from
from shaderbuild.testing.session import Session, Settings

ROOT = Path(__file__).parents[3]
SYSTEM_MESA = "/usr/share/glvnd/egl_vendor.d/50_mesa.json"
GLSL = {"format": "glsl", "references": ()}
BLANK = [0, 0, 0, 0]


def glsl_targets(*versions):
    return [Target(str(version), "glsl", {"version": version}) for version in versions]


@pytest.fixture(scope="module")
def crates():
    config = load_config(ROOT)
    specs = read_tests(config.root / "scene/scene.test.toml", config.folder)
    return config, next(spec for spec in specs if spec.name.startswith("crates"))


def results(outcome):
    return {run.title: run.result for run in assert_passed(outcome).runs}


def test_the_samples_lit_mesh_is_one_picture_in_wgsl_hlsl_glsl_330_and_es_300(crates):
    config, spec = crates
    session(**GLSL)
    targets = [config.targets["d3d12"], *glsl_targets(330, 300)]
    with Session(config, Settings(references=["wgpu"]), targets) as opened:
        assert results(opened.run(spec)) == {
            "WGSL on wgpu": "agrees",
            "DXIL via Vulkan (d3d12)": "agrees",
            "HLSL via Vulkan (d3d12)": "agrees",
            "GLSL on OpenGL (330)": "agrees",
            "GLSL on OpenGL (300)": "agrees",
        }


POSTER = """
struct Look { turn: mat2x2f, tints: array<vec4f, 2> }
@group(0) @binding(0) var<uniform> look: Look;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var how: sampler;
struct Corner { @builtin(position) at: vec4f, @location(0) uv: vec2f }
@vertex fn place(@location(0) at: vec2f) -> Corner {
    return Corner(vec4f(look.turn * at, 0.5, 1), at * 0.5 + 0.5);
}
@fragment fn shade(corner: Corner) -> @location(0) vec4f {
    return textureSample(image, how, corner.uv) * mix(look.tints[0], look.tints[1], corner.uv.x);
}"""
POSTER_TEST = {
    "shader": "poster.wgsl",
    "size": [32, 32],
    "vertices": {"at": [[-1, -1], [1, -1], [0, 1]]},
    "targets": {"color": "rgba8unorm"},
    "inputs": {
        "look": {"turn": [[0.8, 0.3], [-0.3, 0.8]], "tints": [[1, 1, 0.5, 1], [0.5, 1, 1, 1]]},
        "image": {"generate": "noise", "size": [4, 4]},
        "how": "linear",
    },
    "compare": {"color": {"threshold": 2, "pixels": 2}},
}


@pytest.fixture
def poster(tmp_path):
    (tmp_path / "poster.wgsl").write_text(POSTER)
    return spec_from(POSTER_TEST, tmp_path)


def test_a_simpler_shader_is_one_picture_on_es_100_and_glsl_120(poster):
    session(**GLSL)
    with Session(None, Settings(references=["wgpu"]), glsl_targets(100, 120)) as opened:
        outcome = opened.run(poster)
    assert list(results(outcome).values()) == ["agrees"] * 3
    assert len(set(outcome.runs[-1].outputs["color"])) > 100


FLAT = """
struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat) first: u32 }
@vertex fn place(@builtin(vertex_index) index: u32, @location(0) at: vec2f) -> Corner {
    return Corner(vec4f(at, 0, 1), index);
}
@fragment fn shade(corner: Corner) -> @location(0) u32 { return corner.first; }"""
FLAT_TEST = {
    "size": [4, 1],
    "vertices": {"at": [[-1, 3], [-1, -3], [0, 3], [0, -3], [1, 3], [1, -3]]},
    "draw": {"topology": "triangle-strip", "cull": "back"},
    "expect": {"color": [0, 1, 2, 3]},
}


def test_a_real_es_context(crates, poster, tmp_path, monkeypatch):
    if not os.path.isfile(SYSTEM_MESA):
        missing("the private Mesa has no ES context, and the system has no Mesa with EGL")
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", SYSTEM_MESA)
    (tmp_path / "flat.wgsl").write_text(FLAT)
    config, spec = crates
    with Session(config, Settings(references=["wgpu"]), glsl_targets(300)) as opened:
        assert_passed(opened.run(spec))
        assert_passed(opened.run(poster))
        flat = spec_from({"shader": "flat.wgsl", **FLAT_TEST}, tmp_path)
        assert_passed(opened.run(flat))


@pytest.mark.parametrize("version", [330, 300, 460, 310])
def test_framebuffer_fetch_reads_what_earlier_triangles_wrote(version):
    source = """enable chromium_experimental_framebuffer_fetch;
        @fragment fn main(@color(0) before: vec4f) -> @location(0) vec4f {
            return before.gbra * 2;
        }"""
    keys = {
        "options": {"version": version},
        "draw": {"instances": 2},
        "targets": {"color": {"clear": [1, 2, 3, 4]}},
        "expect": {"color": [12, 4, 8, 16]},
    }
    check(source, keys, **GLSL)


@pytest.mark.parametrize("vulkan", [False, True])
@pytest.mark.parametrize("options", [{}, {"flip_y": True}, {"remap_depth": True}])
def test_the_runner_sets_what_the_options_leave_to_the_engine(options, vulkan):
    source = """
        @vertex fn place(@location(0) at: vec3f) -> @builtin(position) vec4f {
            return vec4f(at, 1);
        }
        @fragment fn shade(@builtin(position) at: vec4f, @builtin(front_facing) front: bool)
            -> @location(0) vec4f { return vec4f(at.xyz, f32(front)); }"""
    keys = {
        "options": {**options, "vulkan": vulkan},
        "size": [1, 2],
        "vertices": {"at": [[-3, 0, 0.25], [3, 0, 0.25], [0, 3, 0.25]]},
        "depth": "less",
        "expect": {"color": [[0.5, 0.5, 0.25, 1], BLANK], "depth": [0.25, 1]},
    }
    outcome = outcome_of(source, keys, **GLSL)
    assert outcome.runs[0].runner == ("vulkan" if vulkan else "opengl")
    if vulkan and "remap_depth" in options:
        assert outcome.status == "skipped"
    else:
        assert_passed(outcome)


@pytest.mark.parametrize("version", [330, 460, 300])
def test_the_first_vertex_and_instance_reach_the_indices_and_the_data(version):
    source = """
        struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat) seen: vec4u }
        @vertex fn place(
            @builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32,
            @location(0) at: vec2f, @location(1) each: u32,
        ) -> Corner { return Corner(vec4f(at, 0, 1), vec4u(vertex, instance, each, 0)); }
        @fragment fn shade(corner: Corner) -> @location(0) vec4u { return corner.seen; }"""
    keys = {
        "options": {"version": version},
        "vertices": {"at": [[0, 0], [-1, -1], [3, -1], [-1, 3]]},
        "instances": {"each": [20, 21, 22]},
        "indices": [1, 2, 0],
        "draw": {"first_vertex": 1, "first_instance": 2},
        "expect": {"color": [2, 2, 22, 0]},
    }
    check(source, keys, **GLSL)


def test_the_drivers_own_errors_are_shown(tmp_path):
    (tmp_path / "bad.glsl").write_text("#version 450\nvoid main() { nonsense(); }")
    source = "@fragment fn main() -> @location(0) f32 { return 1; }"
    outcome = outcome_of(source, {"glsl": str(tmp_path / "bad.glsl")}, **GLSL)
    assert (outcome.status, outcome.runs[0].label) == ("failed", "hand-written GLSL on OpenGL")
    assert "did not compile the fragment shader" in outcome.runs[0].message
    assert "nonsense" in outcome.runs[0].message


def test_without_opengl_the_other_targets_are_still_tested(poster, tmp_path, monkeypatch):
    session(**GLSL)
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", str(tmp_path / "none.json"))
    targets = [*glsl_targets(330), Target("text", "hlsl", {})]
    with Session(None, Settings(references=["wgpu"]), targets) as opened:
        assert "the runner 'opengl' is left out: no usable OpenGL device" in opened.warnings[0]
        found = list(results(opened.run(poster)).values())
    assert found == ["agrees", "unsupported", "agrees", "agrees"]


@pytest.mark.parametrize("name", [name for name, spec in SPECS.items() if not spec.name])
def test_each_compute_case_that_the_driver_can_run(name):
    outcome = case_outcome(name, format="glsl", options={"version": 460})
    if not (outcome.status == "skipped" and "float16" in outcome.message):
        assert_passed(outcome)


def test_a_workgroup_past_the_devices_limit_is_skipped():
    source = """@group(0) @binding(0) var<storage, read_write> out: u32;
        @compute @workgroup_size(256, 256) fn main() { out = 1; }"""
    outcome = outcome_of(source, "options.version = 450", **GLSL)
    assert outcome.status == "skipped"
    assert "the workgroup's size is 65536" in outcome.message


VERSIONS_ASKED = """
from shaderbuild_gpu import drivers
drivers.load_opengl(drivers.choose_opengl(False))
from OpenGL import EGL
from shaderbuild_gpu.opengl.context import open_display
create = EGL.eglCreateContext
EGL.eglCreateContext = lambda *given: print(given[3][1], given[3][3]) or create(*given)
print(open_display(None).context_for({"version": 450, "es": False}).glsl)
"""


@pytest.mark.parametrize(
    ("highest", "lines"), [("4.6", ["4 6", "460"]), ("4.5", ["4 6", "4 5", "450"])]
)
def test_the_highest_version_is_asked_for_first(highest, lines):
    if session(**GLSL).device.kind != "software":
        pytest.skip("only Mesa can be told its highest version")
    mesa = {"MESA_GL_VERSION_OVERRIDE": highest, "MESA_GLSL_VERSION_OVERRIDE": lines[-1]}
    words = [sys.executable, "-c", VERSIONS_ASKED]
    done = subprocess.run(words, env=os.environ | mesa, capture_output=True, text=True, check=True)
    assert list(dict.fromkeys(done.stdout.splitlines())) == lines

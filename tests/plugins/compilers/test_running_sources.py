"""The test stage on HLSL and GLSL: the compiler's own SPIR-V is the reference."""

import shutil
from pathlib import Path

from command_line import command
from gpu_project import write_project

SAMPLE = Path(__file__).parents[3] / "sample_project"
REFERENCE = "the compiler's own output via Vulkan"
CONFIG = """[project]
sources = ["shaders/*.hlsl", "shaders/*.frag"]
root = "shaders"
plugins = ["shaders/fault.py"]
[targets.d3d12]
format = "dxil"
[targets.vulkan]
format = "spirv"
[targets.es]
format = "glsl"
options = { version = 310, es = true }
[targets.web]
format = "wgsl"
[[variants]]
sources = ["shaders/a.hlsl"]
defines = { BIAS = 3 }
"""
FILES = {
    "a.hlsl": """
cbuffer Given : register(b0) { float scale; float2x2 turn; };
StructuredBuffer<float2> points : register(t0);
RWStructuredBuffer<float2> moved : register(u0);
Texture2D unused;
[numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {
    moved[i] = mul(turn, points[i]) * scale + BIAS;
}""",
    "b.frag": """#version 450
layout(binding = 0) uniform sampler2D image;
layout(push_constant) uniform Unused { float unused; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = texture(image, uv); }""",
    "divide.test.toml": """
[[test]]
name = "hlsl"
shader = "a.hlsl"
defines.BIAS = 100
inputs.Given = { turn = [[1, 2], [3, 4]], scale = 2 }
inputs.points.items = [[1, 0], [0, 1]]
expect.moved.items = [[102, 106], [104, 108]]

[[test]]
name = "glsl"
shader = "b.frag"
size = [1, 1]
inputs.image.values = [[[0, 0, 0, 1], [1, 1, 1, 1]]]
inputs.image_sampler = "linear"
expect.color = [0.5, 0.5, 0.5, 1]
""",
    "fault.py": "",
}
FAULT = """
from shaderbuild import hookimpl, ir
from shaderbuild.plugin import Transform

class Subtract(ir.Rewriter):
    def leave(self, node):
        if self.module.wide and isinstance(node, ir.Binary) and node.op == "+":
            return ir.binary("-", node.left, node.right)
        return node

@hookimpl
def shaderbuild_transforms():
    return [Transform("fault", lambda module, _: Subtract(module).run(), targets=["wgsl"])]
"""


def agreeing(test):
    """The targets that agree with the reference, which must itself be sound."""
    assert [(run["label"], run["result"]) for run in test["runs"] if run["reference"]] == [
        (REFERENCE, "agrees")
    ]
    return sorted(t for run in test["runs"] if run["result"] == "agrees" for t in run["targets"])


def test_the_sample_draws_one_picture_as_dxil_es_300_and_wgsl(tmp_path):
    shutil.copytree(SAMPLE / "shaders/water", tmp_path / "shaders/water")
    config = shutil.copy(SAMPLE / "portable.toml", tmp_path)
    assert command("build", "-c", config, "--json").json["artifacts"] == 6
    tests = command("test", "-c", config, "--json").json["tests"]
    assert [agreeing(test) for test in tests] == [["d3d12", "webgl2", "webgpu"]] * 2


def test_stated_values_hold_on_the_reference_and_on_each_target(tmp_path):
    write_project(tmp_path, FILES, CONFIG)
    tests = command("test", "-c", tmp_path, "--json").json["tests"]
    assert [agreeing(test) for test in tests] == [
        ["d3d12", "es", "vulkan", "web"],
        ["d3d12", "es", "vulkan", "web"],
    ]


def test_auto_finds_a_wrong_translation(tmp_path):
    write_project(tmp_path, FILES | {"fault.py": FAULT}, CONFIG)
    run = command("test", "-c", tmp_path, "--auto", "--json", "--save", tmp_path / "saved")
    hlsl, glsl = run.json["tests"]
    assert (hlsl["status"], agreeing(hlsl)) == ("failed", ["d3d12", "es", "vulkan"])
    assert (glsl["status"], len(agreeing(glsl))) == ("passed", 4)

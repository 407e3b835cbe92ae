"""The test stage on HLSL and GLSL: the compiler's own DXIL or SPIR-V is the reference."""

import shutil
from pathlib import Path

from command_line import command
from gpu_project import write_project

SAMPLE = Path(__file__).parents[3] / "sample_project"
REFERENCES = ("DXIL via Vulkan", "the compiler's own output via Vulkan")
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
    (reference,) = (run for run in test["runs"] if run["reference"])
    assert (reference["label"] in REFERENCES, reference["result"]) == (True, "agrees")
    runs = [run for run in test["runs"] if run["result"] == "agrees" and not run["stand_in"]]
    return sorted(target for run in runs for target in run["targets"])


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


OPENGL = """[project]
sources = ["shaders/*.vert", "shaders/*.frag"]
root = "shaders"
[targets.d3d12]
format = "dxil"
[targets.vulkan]
format = "spirv"
[targets.es]
format = "glsl"
options = { version = 300, es = true }
[targets.desktop]
format = "glsl"
options = { version = 450 }
[targets.web]
format = "wgsl"
"""
# The stages declare their varyings and uniforms in different orders, and not the same ones.
VERTEX = """uniform float red; uniform float shared_one;
IN vec2 corner;
OUT vec2 tint; OUT vec4 extra; OUT float blue;
void main() {
    gl_Position = vec4(corner, 0.0, 1.0);
    tint = vec2(red, shared_one); extra = vec4(9.0); blue = 0.75;
}"""
FRAGMENT = """precision highp float;
uniform float shared_one; uniform bool opaque; uniform sampler2D IMAGE;
IN float blue; IN vec2 tint;
void main() {
    COLOR = vec4(tint.x, tint.y + shared_one, blue, opaque ? SAMPLE(IMAGE, tint).a : 0.0);
}"""
DRAW = """[[test]]
name = "pair"
shader = "a.frag"
vertex = { shader = "a.vert", entry_point = "main" }
fragment = "main"
size = [1, 1]
vertices.corner = [[-1, -1], [3, -1], [-1, 3]]
inputs.VertexUniforms = { red = 0.25, shared_one = 0.25 }
inputs.FragmentUniforms = { shared_one = 0.25, opaque = 1 }
inputs.IMAGE.values = [[[0, 0, 0, 1]]]
expect.OUTPUT = [0.25, 0.5, 0.75, 1]
"""
MODERN = {"IN": "in", "OUT": "out", "IMAGE": "image", "SAMPLE": "texture", "COLOR": "color"}
MODERN |= {"OUTPUT": "color", "float;": "float; out vec4 color;"}
LEGACY = {"IN vec2 corner": "attribute vec2 corner", "OUTPUT": "FragColor", "IN": "varying"}
LEGACY |= {"OUT": "varying", "IMAGE": "texture", "SAMPLE": "texture2D", "COLOR": "gl_FragColor"}


def test_opengls_stages_draw_the_stated_colour_on_every_target(tmp_path):
    files = {}
    for version, words in {"330": MODERN, "300 es": MODERN, "100": LEGACY, "120": LEGACY}.items():
        head = f"#version {version}\n"
        for name, text in (
            ("a.vert", head + VERTEX),
            ("a.frag", head + FRAGMENT),
            ("a.test.toml", DRAW),
        ):
            for word in sorted(words, key=len, reverse=True):
                text = text.replace(word, words[word])
            files[f"v{version[:3]}{name}"] = text.replace('"a.', f'"v{version[:3]}a.')
    write_project(tmp_path, files, OPENGL)
    (tmp_path / "shaders/divide.test.toml").unlink()
    run = command("test", "-c", tmp_path, "--json")
    assert run.code == 0, run.out + run.err
    assert [agreeing(test) for test in run.json["tests"]] == [
        ["d3d12", "desktop", "es", "vulkan", "web"]
    ] * 4


def test_the_reference_takes_overrides(tmp_path):
    source = """#version 450
    layout(local_size_x_id = 7) in;
    layout(constant_id = 1) const bool NEGATE = false;
    layout(constant_id = 2) const float SCALE = 1.0;
    layout(constant_id = 3) const int KEPT = 10;
    layout(binding = 0) buffer Result { float values[3]; };
    void main() { values[gl_LocalInvocationIndex] = (NEGATE ? -SCALE : SCALE) + KEPT; }"""
    test = """[[test]]
    name = "overridden"
    shader = "a.comp"
    overrides = { NEGATE = true, SCALE = 2.5, 7 = 2 }
    expect.Result.values = [7.5, 7.5, 0]"""
    config = OPENGL.replace('*.vert", "shaders/*.frag', "*.comp").partition("[targets.es]")[0]
    write_project(tmp_path, {"a.comp": source, "divide.test.toml": test}, config)
    (result,) = command("test", "-c", tmp_path, "--json").json["tests"]
    assert agreeing(result) == ["d3d12", "vulkan"]


def test_glsl_that_falls_back_on_vulkans_runs_on_vulkan(tmp_path):
    files = {
        "a.frag": """#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) out vec4 color;
void main() { color = vec4(helperInvocationEXT() ? 0 : 1); }""",
        "divide.test.toml": '[[test]]\nshader = "a.frag"\nexpect.color = [1, 1, 1, 1]',
    }
    config = '[project]\nsources = ["shaders/*.frag"]\n[targets.gl]\nformat = "glsl"'
    write_project(tmp_path, files, config)
    (test,) = command("test", "-c", tmp_path, "--json").json["tests"]
    assert [(run["label"], run["result"]) for run in test["runs"] if run["targets"]] == [
        ("GLSL via Vulkan", "agrees")
    ]


def test_a_member_in_the_last_register_of_a_row_major_matrix(tmp_path):
    files = {
        "a.hlsl": """cbuffer Given { row_major float3x3 turn; float scale; };
RWStructuredBuffer<float3> row;
[numthreads(1, 1, 1)] void main() { row[0] = turn[2] * scale; }""",
        "divide.test.toml": """[[test]]
shader = "a.hlsl"
inputs.Given = { turn = [[1, 2, 3], [4, 5, 6], [7, 8, 9]], scale = 2 }
expect.row.items = [[14, 16, 18]]""",
        "fault.py": "",
    }
    write_project(tmp_path, files, CONFIG.replace('[targets.web]\nformat = "wgsl"\n', ""))
    (test,) = command("test", "-c", tmp_path, "--json").json["tests"]
    assert agreeing(test) == ["d3d12", "es", "vulkan"]

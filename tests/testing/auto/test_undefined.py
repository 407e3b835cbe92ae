"""Undefined behaviour in a source is named, with its line, and is no difference."""

import pytest

from command_line import command
from gpu_project import write_project
from spirv import assembled

CONFIG = """[project]
sources = ["shaders/*"]
root = "shaders"
plugins = {plugins}
[targets.d3d12]
format = "dxil"
[targets.web]
format = "wgsl"
"""
SWAP = """from shaderbuild import hookimpl, ir
from shaderbuild.plugin import Transform

class Swap(ir.Rewriter):
    def leave(self, node):
        if isinstance(node, ir.Binary) and node.op == "-":
            return ir.Binary("-", node.right, node.left, node.pos)
        return node

@hookimpl
def shaderbuild_transforms():
    return [Transform("swap", lambda module, context: Swap(module).run(), targets=["hlsl"])]
"""


def kernel(body, declarations=""):
    return f"""#version 450
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer Data {{ int src[64]; int dst[]; }}; {declarations}
        void main() {{ uint i = gl_LocalInvocationID.x;
            {body}
        }}"""


FRAGMENT = """#version 450
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() { color.rg = uv - 0.25; if (uv.x > 0.5) color.ba = uv; }"""
UNDEF = """OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint Fragment %main "main" %color
    OpExecutionMode %main OriginUpperLeft
    OpDecorate %color Location 0
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %float = OpTypeFloat 32
    %pointer = OpTypePointer Output %float
    %color = OpVariable %pointer Output
    %anything = OpUndef %float
    %main = OpFunction %void None %function
    %start = OpLabel
    OpStore %color %anything
    OpReturn
    OpFunctionEnd"""
SOURCES = {
    "output.frag": (FRAGMENT, "the output 'color' is not written"),
    "variable.comp": (
        kernel("int sum; for (int k = 0; k < 3; k++) sum += src[k]; dst[i] = sum;"),
        "'sum' is read before it is written",
    ),
    "shared.comp": (
        kernel("tile[i] = 2; barrier(); dst[i] = tile[i + 1];", "shared int tile[9];"),
        "'tile' is read before it is written",
    ),
    "read.comp": (
        kernel("int own[2] = int[](src[0], src[1]); dst[i] = own[i];"),
        "an index of 'own' is out of bounds",
    ),
    "write.comp": (
        kernel("int own[2] = int[](2, 3); own[i] = 5; dst[i] = own[i & 1];"),
        "an index of 'own' is out of bounds",
    ),
    "divide.comp": (kernel("dst[i] = 70 / (src[i] * int(i));"), "an integer is divided by zero"),
    "shift.comp": (kernel("dst[i] = src[i] << (i * 8);"), "a shift is by the whole width"),
    "convert.comp": (kernel("dst[i] = int(float(i) * 1e10);"), "an integer that cannot hold it"),
    "partial.hlsl": (
        """[shader("pixel")] float4 main(float2 uv : UV) : SV_Target {
            float4 color; color.rg = uv; if (uv.x > 0.5) color.ba = uv; return color;
        }""",
        "written",
    ),
}


def report(folder, files, plugins=()):
    write_project(folder, {}, CONFIG.format(plugins=list(plugins)))
    (folder / "swap.py").write_text(SWAP)
    for old in (folder / "shaders").iterdir():
        old.unlink()
    for name, content in files.items():
        data = content if isinstance(content, bytes) else content.encode()
        (folder / "shaders" / name).write_bytes(data)
    run = command("test", "--auto", "-c", folder, "--json")
    return run, {test["file"].removeprefix("shaders/"): test for test in run.json["tests"]}


@pytest.fixture(scope="module")
def examined(tmp_path_factory):
    files = {name: source for name, (source, _) in SOURCES.items()}
    files["undef.spv"] = assembled(UNDEF)
    files["sound.comp"] = kernel("ivec2 v; v.x = src[i]; ivec2 copy = v; dst[i] = copy.x / 3;")
    return report(tmp_path_factory.mktemp("undefined"), files)


@pytest.mark.parametrize("name", SOURCES)
def test_it_is_named_and_is_no_difference(examined, name):
    run, tests = examined
    test, what = tests[name], SOURCES[name][1]
    assert run.code == 0 and test["verdict"] in ("agrees", "inconclusive")
    assert any(what in each["what"] for each in test["undefined"]), test
    assert any(note.startswith("undefined behaviour: ") and what in note for note in test["notes"])


def test_it_has_its_line(examined):
    (found,) = examined[1]["divide.comp"]["undefined"]
    assert (found["path"], found["line"]) == ("shaders/divide.comp", 5)


def test_spirv_may_use_an_undefined_value(examined):
    test = examined[1]["undef.spv"]
    assert test["verdict"] == "inconclusive"
    assert [each["what"] for each in test["undefined"]] == ["a value is used before it is written"]


def test_copying_what_was_never_written_is_harmless(examined):
    test = examined[1]["sound.comp"]
    assert (test["verdict"], test["undefined"], test["notes"]) == ("agrees", [], [])
    assert test["coverage"]["statements"]["reached"] == test["coverage"]["statements"]["total"]


def test_a_wrong_value_beside_an_undefined_one_still_differs(tmp_path):
    run, tests = report(tmp_path, {"output.frag": FRAGMENT}, ["swap.py"])
    assert (run.code, tests["output.frag"]["verdict"]) == (1, "differs")

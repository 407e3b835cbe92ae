"""What HLSL, GLSL and SPIR-V have at their edges that WGSL lacks: blocks, matrices, resources."""

import pytest

from command_line import command
from gpu_project import write_project
from spirv import compiled

CONFIG = """[project]
sources = ["shaders/a.*"]
root = "shaders"
[targets.d3d12]
format = "dxil"
[targets.vulkan]
format = "spirv"
[targets.desktop]
format = "glsl"
"""
WEB = '[targets.web]\nformat = "wgsl"\n'
BLOCK = "Between { vec2 uv; flat int id; mat2 turn; float weights[2]; }"
VERTEX = f"""#version 450
layout(location = 0) in vec2 corner;
layout(location = 1) in mat2 model;
layout(location = 0) out {BLOCK} to;
layout(location = 6) out int plain;
void main() {{
    gl_Position = vec4(corner, 0.5, 1.0);
    to.uv = vec2(1.0, 2.0); to.id = 3; to.turn = model; to.weights = float[](8.0, 9.0);
    plain = 10;
}}"""
FRAGMENT = f"""#version 450
layout(location = 0) in {BLOCK} from;
layout(location = 0) out vec4 colors[2];
void main() {{
    colors[0] = vec4(from.uv, from.id, from.weights[1]);
    colors[1] = vec4(from.turn[0], from.turn[1]);
}}"""
DRAWS = """
[[test]]
name = "pair"
size = [1, 1]
vertex = { shader = "a.vert", entry_point = "main" }
fragment = { shader = "a.frag", entry_point = "main" }
vertices.corner = [[-1, -1], [3, -1], [-1, 3]]
instances = { "model[0]" = [[4, 5]], "model[1]" = [[6, 7]] }
expect = { "colors[0]" = [1, 2, 3, 9], "colors[1]" = [4, 5, 6, 7] }

[[test]]
name = "alone"
shader = "a.frag"
size = [1, 1]
varyings = { "from.id" = 3, "from.turn[1]" = [6, 7], "from.weights[1]" = 9 }
expect = { "colors[0]" = [0.5, 0.5, 3, 9], "colors[1]" = [0.5, 0.5, 6, 7] }
"""


def results(folder, files, *words, config=CONFIG):
    write_project(folder, {"divide.test.toml": ""} | files, config)
    run = command("test", "-c", folder, "--json", *words)
    assert run.code in (0, 1), run.err
    return run.json["tests"]


def agreeing(test):
    """The targets that agree, and "reference" if that does."""
    runs = [run for run in test["runs"] if run["result"] == "agrees" and not run["stand_in"]]
    return sorted(name for run in runs for name in run["targets"] or ["reference"])


def test_blocks_arrays_and_matrices_go_by_their_parts(tmp_path):
    files = {"a.vert": VERTEX, "a.frag": FRAGMENT, "divide.test.toml": DRAWS}
    pair, alone = results(tmp_path, files, config=CONFIG + WEB)
    assert agreeing(pair) == ["d3d12", "desktop", "reference", "vulkan", "web"]
    assert agreeing(alone) == ["d3d12", "reference", "vulkan", "web"]
    assert alone["status"] == "passed"


def test_auto_supplies_and_records_the_parts(tmp_path):
    tests = results(tmp_path, {"a.vert": VERTEX, "a.frag": FRAGMENT}, "--auto")
    assert [agreeing(test) for test in tests] == [["d3d12", "reference", "vulkan"]] * 2


def test_a_spirv_source_is_its_own_reference(tmp_path):
    source = """layout(constant_id = 0) const int N = 3;
        layout(binding = 0) buffer Data { int first; int rest[N + 1]; } data;
        void main() { data.rest[N] = data.first * 2; }"""
    (tmp_path / "shaders").mkdir()
    (tmp_path / "shaders/a.spv").write_bytes(compiled(source))
    (test,) = results(tmp_path, {}, "--auto")
    assert agreeing(test) == ["d3d12", "desktop", "reference", "vulkan"]


def test_a_storage_texture_with_no_format_takes_the_tests(tmp_path):
    source = """RWTexture2D<float3> picture;
        [numthreads(1, 1, 1)] void main() { picture[uint2(0, 0)] = float3(0.25, 0.5, 2); }"""
    test = """[[test]]
        shader = "a.hlsl"
        inputs.picture = { format = "rg16float", size = [1, 1] }
        expect.picture = [0.25, 0.5]"""
    (result,) = results(tmp_path, {"a.hlsl": source, "divide.test.toml": test})
    assert "desktop" in agreeing(result)


@pytest.mark.parametrize(
    ("type", "value", "texel"),
    [
        ("float", "next()", [1, 1, 1, 1]),
        ("float2", "float2(next(), 5)", [1, 5, 1, 1]),
        ("float3", "float3(2, 3, 4)", [2, 3, 4, 2]),
        ("float3", "float3(next(), 3, 4).zxy", [4, 1, 3, 4]),
    ],
)
def test_a_store_gives_its_first_component_to_the_channels_it_lacks(tmp_path, type, value, texel):
    """That is what DXIL stores. Vulkan leaves it open, so only the translations are held to it."""
    source = f"""[[vk::image_format("rgba16f")]] RWTexture2D<{type}> picture;
        static float count = 0;
        float next() {{ return ++count; }}
        [numthreads(1, 1, 1)] void main() {{ picture[uint2(0, 0)] = {value}; }}"""
    test = f"""[[test]]
        shader = "a.hlsl"
        inputs.picture.size = [1, 1]
        expect.picture = {texel}"""
    files = {"a.hlsl": source, "divide.test.toml": test}
    (result,) = results(tmp_path, files, config=CONFIG + WEB)
    assert {"desktop", "vulkan", "web"} <= set(agreeing(result))


@pytest.mark.parametrize("type", ["float3", "uint3"])
def test_auto_binds_no_channel_that_a_store_lacks(tmp_path, type):
    source = f"""RWTexture2D<{type}> picture;
        Texture2D<float4> noise;
        [numthreads(8, 8, 1)] void main(uint2 at : SV_DispatchThreadID) {{
            picture[at] = {type}(noise[at].rgb * 9);
        }}"""
    (test,) = results(tmp_path, {"a.hlsl": source}, "--auto")
    assert agreeing(test) == ["d3d12", "desktop", "reference", "vulkan"]
    assert any("'picture' states no format" in note for note in test["notes"])


def test_auto_gives_a_multisampled_texture_a_format_that_webgpu_has(tmp_path):
    source = """#version 450
        layout(binding = 0) uniform sampler2DMS picture;
        layout(location = 0) out vec4 color;
        void main() { color = texelFetch(picture, ivec2(0), 1) + 0.5; }"""
    (test,) = results(tmp_path, {"a.frag": source}, "--auto", config=CONFIG + WEB)
    assert "web" in agreeing(test)


@pytest.mark.parametrize(
    ("declaration", "value", "reason"),
    [
        ("(binding = 0) uniform sampler2DRect x", "texture(x, vec2(0))", "a rectangle texture"),
        ("(location = 0, component = 1) in float x", "vec4(x)", "shares its location"),
        ("(location = 0) flat in double x", "vec4(x)", "of type f64"),
    ],
)
def test_what_a_test_cannot_supply_is_named(tmp_path, declaration, value, reason):
    source = f"""#version 450
        layout{declaration};
        layout(location = 0) out vec4 color;
        void main() {{ color = {value}; }}"""
    (test,) = results(tmp_path, {"a.frag": source}, "--auto")
    assert test["verdict"] == "unsupported"
    assert reason in test["reason"]
    assert "'x'" in test["reason"]
    (tmp_path / "shaders/divide.test.toml").write_text('[[test]]\nshader = "a.frag"\n')
    run = command("test", "-c", tmp_path)
    assert run.code != 0
    assert reason in run.out + run.err

"""A small project on disk with shaders and test files, for the commands that run tests."""

from native import write

DIVIDE = """@group(0) @binding(0) var<storage, read_write> values: array<u32>;

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    values[id.x] = 7u / values[id.x];
}
"""
CONFIG = """[project]
sources = ["shaders/**/*.wgsl"]
root = "shaders"

[targets.d3d12]
format = "dxil"
"""
DIVIDE_TEST = """shader = "divide.wgsl"

[[test]]
name = "division by zero gives the dividend"
entry_point = "main"
dispatch = [1, 1, 1]
inputs.values = [0, 1, 2, 3]
expect.values = [7, 7, 3, 2]
"""


def divide_hlsl(divisor):
    return f"""RWStructuredBuffer<uint> values : register(u0);

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {{
    uint x = values[id.x];
    values[id.x] = 7u / {divisor};
}}
"""


def write_project(folder, files=None, config=CONFIG):
    """`files` go under `shaders`, beside a shader that divides and its test."""
    given = {"divide.wgsl": DIVIDE, "divide.test.toml": DIVIDE_TEST, **(files or {})}
    write(folder / "shaders", given)
    (folder / "shaderbuild.toml").write_text(config)
    return folder

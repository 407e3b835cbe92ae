import pytest

import shaderbuild
from native import write

LIT = """
enable f16;
struct Light { position: vec3f, @if(SHADOWS) bias: f32, class_: u32, int: i32 }
struct Scene {
    type_: f16, _Time: f32, normal: mat3x3f, corners: array<vec3f, 2>, größe: vec2u,
    @align(32) match_: vec2h, pad2: u32, near: f32, linux: f32, box: f32, lights: array<Light>,
}
@group(1) @binding(2) var<storage, read_write> scene: Scene;
override WIDTH = 8;
@compute @workgroup_size(WIDTH, 2) fn main() { scene.near = 1; }
@fragment fn shade(@location(3) uv: vec2f) -> @location(1) vec4f { return uv.xyxy; }
"""
CONFIG = """
[project]
sources = ["shaders/**/*.w?sl"]
root = "shaders"
output = "out"
[targets.d3d12]
format = "hlsl"
[[variants]]
sources = ["shaders/lit.wesl"]
features = { SHADOWS = [false, true] }
overrides = { WIDTH = [4, 16] }
[exports.c]
embed = true
[exports.rust]
embed = true
path = "rust/shaders.rs"
[exports.pack]
"""


@pytest.fixture
def game(tmp_path):
    """A project's folder, with names that a host language or its comments could trip on."""
    empty = "@compute @workgroup_size(1) fn main() {}"
    files = {"shaders/lit.wesl": LIT, 'shaders/a*/"b"??-é.wgsl': empty, "shaders/mod.wgsl": empty}
    write(tmp_path, {"shaderbuild.toml": CONFIG, **files})
    return tmp_path


@pytest.fixture
def built(game):
    result = shaderbuild.build(game, jobs=1)
    assert result.ok, result.diagnostics
    return result

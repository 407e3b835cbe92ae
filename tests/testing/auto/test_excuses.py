"""A source whose result is open in a way that spreads is no difference."""

from command_line import command
from gpu_project import write_project

CONFIG = """[project]
sources = ["shaders/*"]
root = "shaders"
[targets.d3d12]
format = "dxil"
"""


def examined(folder, source):
    write_project(folder, {}, CONFIG)
    for old in (folder / "shaders").iterdir():
        old.unlink()
    (folder / "shaders" / "a.wgsl").write_text(source)
    (test,) = command("test", "--auto", "-c", folder, "--json").json["tests"]
    return test


def test_a_vertex_with_an_undefined_position_may_be_drawn_anywhere(tmp_path):
    source = """
        struct Out { @builtin(position) at: vec4f, @location(0) color: vec4f }
        @vertex fn main(@location(0) v: vec4f, @builtin(vertex_index) n: u32) -> Out {
            let zero = f32(n % 2);
            let angle = atan2(zero, zero);
            return Out(vec4f(v.xy + vec2f(cos(angle), sin(angle)), 0.5, 1), v);
        }"""
    test = examined(tmp_path, source)
    assert test["verdict"] in ("agrees", "inconclusive"), test

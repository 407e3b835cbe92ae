from shaderbuild_glsl.writer.target import target_of
from transforming import run_transforms


def test_each_mode_becomes_a_layout():
    source = """#version 460
        layout(triangles) in;
        layout(points, max_vertices = 3) out;
        void main() {}"""

    def layouts_after(names):
        return target_of(*run_transforms(names, source, target="glsl", language="geom")).layouts

    assert layouts_after([]) == []
    assert sorted(layouts_after("glsl_execution_modes")) == [
        "layout(max_vertices = 3) out;",
        "layout(points) out;",
        "layout(triangles) in;",
    ]

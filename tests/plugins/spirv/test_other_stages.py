"""A geometry shader and a tessellation pair draw the same picture before and after translation."""

import pytest

from gpu import runner
from opengl_stages import SIZE, draw_stages
from shaderbuild.workers import Worker
from spirv import compiled, optimised, to_glsl

VERTEX = """layout(location = 0) out vec3 corner;
    void main() {
        corner = vec3(equal(ivec3(gl_VertexID), ivec3(0, 1, 2)));
        gl_Position = vec4(corner.y * 1.7 - 0.9, corner.z * 1.6 - 0.8, 0.0, 1.0);
    }"""
FRAGMENT = """layout(location = 0) in vec3 shade;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(shade, 1.0); }"""
GEOMETRY = """layout(triangles, invocations = 2) in;
    layout(triangle_strip, max_vertices = 6) out;
    layout(location = 0) in vec3 corner[];
    layout(location = 0) out vec3 shade;
    void main() {
        for (int copy = 0; copy < 2; copy++) {
            for (int i = 0; i < 3; i++) {
                vec2 at = gl_in[i].gl_Position.xy * 0.5 + vec2(copy, gl_InvocationID) - 0.5;
                gl_Position = vec4(at, 0.0, 1.0);
                gl_ClipDistance[0] = at.x + at.y + 1.0;
                shade = corner[(i + copy) % 3] * (1.0 - 0.5 * gl_InvocationID);
                EmitVertex();
            }
            EndPrimitive();
        }
    }"""
CONTROL = """layout(vertices = 3) out;
    layout(location = 0) in vec3 corner[];
    layout(location = 0) out vec3 point[];
    layout(location = 1) patch out float bulge;
    void main() {
        gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
        point[gl_InvocationID] = corner[2 - gl_InvocationID];
        gl_TessLevelOuter[gl_InvocationID] = 2.5 + gl_InvocationID;
        barrier();
        if (gl_InvocationID == 0) { gl_TessLevelInner[0] = 3.5; bulge = point[1].y * 0.6; }
    }"""
EVALUATION = """layout(triangles, fractional_odd_spacing, cw) in;
    layout(location = 0) in vec3 point[];
    layout(location = 1) patch in float bulge;
    layout(location = 0) out vec3 shade;
    void main() {
        vec3 w = gl_TessCoord.yxz;
        gl_Position = w.x * gl_in[0].gl_Position + w.y * gl_in[1].gl_Position;
        gl_Position += w.z * gl_in[2].gl_Position + vec4(vec2(bulge * w.y * w.z), 0.0, 0.0);
        shade = fract(mat3(point[0], point[1], point[2]) * w * 2.3);
    }"""


def picture(sources):
    runner("opengl")
    worker = Worker()
    worker.start()
    try:
        return worker.call(draw_stages, sources, 3)
    finally:
        worker.close()


@pytest.mark.parametrize(
    "between",
    [{"geom": GEOMETRY}, {"tesc": CONTROL, "tese": EVALUATION}],
    ids=["geometry", "tessellation"],
)
def test_the_same_picture(between):
    sources = {"vert": VERTEX, **between, "frag": FRAGMENT}
    sources = {stage: "#version 450\n" + text for stage, text in sources.items()}
    before = picture(sources)
    assert len({before[at : at + 4] for at in range(0, SIZE * SIZE * 4, 4)}) > 100
    for prepare in (lambda binary: binary, optimised):
        binaries = {
            stage: prepare(compiled(text.replace("gl_VertexID", "gl_VertexIndex"), stage))
            for stage, text in sources.items()
        }
        after = picture(
            {stage: to_glsl(each, version=450).code for stage, each in binaries.items()}
        )
        assert max(abs(one - other) for one, other in zip(before, after, strict=True)) <= 1

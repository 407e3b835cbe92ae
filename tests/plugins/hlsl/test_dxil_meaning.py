"""An HLSL source means on every target what its DXIL does, or else is listed in `docs/dxc.md`."""

import math
import struct

import pytest

from dxil_machine import run_dxil
from gpu import session
from shaderbuild import ShaderError
from shaderbuild.pipeline.host import default_host
from shaderbuild.pipeline.route import plan_route
from shaderbuild.pipeline.shader import Shader
from shaderbuild.testing.reading.files import spec_from

GIVEN = struct.pack("<8f", 0, 1, 2, 3, 4, 5, 6, math.nan)
SOURCE = """{}
ByteAddressBuffer given : register(t0);
RWByteAddressBuffer result : register(u0);
#define AT(i) asfloat(given.Load(4 * i))
[numthreads(1, 1, 1)] void main() {{
    float4 r = AT(0);
    {}
    result.Store4(0, asuint(r));
}}"""


def translated(source, format):
    host = default_host()
    route = plan_route(host, format, {})
    shader = Shader.from_bytes(host, "a.hlsl", source.encode(), route.options)
    return shader.translate(route, "main", None)


def both_results(folder, declarations, body):
    """From the interpreted DXIL, and from GLSL on OpenGL."""
    source = SOURCE.format(declarations, body)
    (folder / "a.hlsl").write_text(source)
    (folder / "given.bin").write_bytes(GIVEN)
    keys = {"shader": "a.hlsl", "inputs": {"given": "given.bin"}, "lengths": {"result": 4}}
    run = session("glsl", ()).run(spec_from(keys, folder)).runs[-1]
    dxil = run_dxil(translated(source, "hlsl"), {"given": GIVEN, "result": bytes(16)})
    return [list(struct.unpack("<4f", each["result"])) for each in (dxil, run.outputs)]


@pytest.mark.parametrize(
    ("declarations", "body", "expected"),
    [
        ("", "r = lit(AT(2), 0.5, AT(3));", [1, 2, 0.125, 1]),
        ("", "r = lit(-AT(2), 0.5, AT(3)) + lit(1, -AT(1), 2);", [2, 1, 0, 2]),
        ("static float3 lit = 2;", "r.xyz = lit;", [2, 2, 2, 0]),
        ("float f(float m) { return lit(1, 2, m).z; }", "float lit = f(AT(3)); r.x = lit;", [8]),
        ("float lit(float3 n) { return n.y; }", "r.x = lit(float3(1, AT(5), 1));", [5]),
        ("struct S { float lit(float a, float b, float c) { return c; } };",
         "S s; r.x = s.lit(1, 2, AT(3));", [3]),
        ("static float n = 0; float next() { return n++; }", "sincos(next(), r.x, r.y); r.z = n;",
         [0, 1, 1]),
        ("", "r.xy = AT(1); sincos(r.xy, r.xy, r.zw);", [math.sin(1)] * 2 + [math.cos(1)] * 2),
        ("", "r.x = AT(7) != AT(1); r.y = (bool)AT(7); r.z = AT(1) != 1;", [1, 1]),
        ("#pragma pack_matrix(row_major)\nstruct Bone { float2x3 m; };",
         "r.xyz = given.Load<Bone>(0).m[0]; r.w = given.Load<float2x2>(0)[1].x;", [0, 1, 2, 2]),
        ("struct Bone { float2x3 m; };\n#pragma pack_matrix(row_major)",
         "r.xyz = given.Load<Bone>(0).m[0];", [0, 2, 4]),
    ],
)  # fmt: skip
def test_the_other_targets_agree_with_the_dxil(tmp_path, declarations, body, expected):
    wanted = pytest.approx([*expected, 0, 0, 0][:4], abs=1e-4)
    assert both_results(tmp_path, declarations, body) == [wanted, wanted]


@pytest.mark.parametrize(
    ("declarations", "body", "as_dxil", "as_spirv"),
    [
        ("", "float4 a[3] = { r, r, r }; uint i = AT(0); a[i++].zw += 1; r.x = i;", 1, 2),
        (
            "static float n; float f(inout float x) { x += 9; return n; }",
            "n = 1; r.x = f(n);",
            1,
            10,
        ),
        ("struct B { row_major float2x3 m; };", "r.x = given.Load<B>(0).m[0].y;", 1, 2),
        ("", "r.x = given.Load<float2x3>(0)[0].y;", 1, 2),
    ],
)
def test_the_differences_that_remain(tmp_path, declarations, body, as_dxil, as_spirv):
    assert [each[0] for each in both_results(tmp_path, declarations, body)] == [as_dxil, as_spirv]


def test_the_dxil_and_the_messages_are_those_of_the_source():
    source = SOURCE.format("", "r.x = lit(r.x, 1, 2);")
    assert "shaderbuild" not in translated(source, "hlsl").code
    (warning,) = translated(source, "glsl").warnings
    assert (warning.line, warning.column) == (7, 9) and "truncation" in warning.message
    with pytest.raises(ShaderError, match="7:9: error: use of undeclared identifier 'lit'"):
        translated(SOURCE.format("", "r = lit(1);"), "glsl")


def test_a_later_error_has_its_own_line():
    source = SOURCE.format("", "r = lit(1, 2, r.x);\nr.x = (float)(int64_t)r.x;")
    with pytest.raises(ShaderError) as caught:
        translated(source, "wgsl")
    assert caught.value.diagnostics[0].line == 8


def test_mad_is_precise_only_where_the_source_says_so():
    body = "float x = mad(AT(1), AT(2), AT(3)); r.x = x;"
    assert "precise" not in translated(SOURCE.format("", body), "glsl").code
    assert "precise" in translated(SOURCE.format("", "precise " + body), "glsl").code


NESTED = """
struct Bones {{ {} float2x2 m[1][2]; }};
StructuredBuffer<Bones> given : register(t0);
RWStructuredBuffer<float2> result : register(u0);
[numthreads(1, 1, 1)] void main() {{ result[0] = given[0].m[0][1][0]; }}"""


def test_matrices_two_arrays_deep_are_column_major(tmp_path):
    (tmp_path / "a.hlsl").write_text(NESTED.format(""))
    (tmp_path / "given.bin").write_bytes(GIVEN)
    keys = {"shader": "a.hlsl", "inputs": {"given": "given.bin"}, "lengths": {"result": 1}}
    run = session("glsl", ()).run(spec_from(keys, tmp_path)).runs[-1]
    assert (run.label, run.outputs["result"]) == ("GLSL on OpenGL", struct.pack("<2f", 4, 6))


def test_they_are_refused_where_they_may_be_row_major():
    with pytest.raises(ShaderError, match="put the inner array in a struct"):
        translated(NESTED.format("row_major"), "glsl")
    assert "row_major" in translated(NESTED.format("row_major"), "hlsl").code

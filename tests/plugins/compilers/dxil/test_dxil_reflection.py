"""The reflection of untranslated HLSL, held to the offsets that DXC's own listing prints."""

import re

import pytest

from dxc import disassemble, library
from shaderbuild_compilers.dxil.reflection import reflect

DATA = """
struct Base { float a; };
struct Inner { float3 v; int2x3 m; };
template <typename T> struct Box { T held; };
struct S : Base {
    Inner inner[2]; bool b; row_major float3x4 r; double d; uint low : 4; uint high : 12;
    float2 grid[2][3]; min16float small; min16int3 few; Box<half> box; double3x3 wide;
    float1x3 row; float3x1 column; uint64_t big; float3x3 turns[2];
    float3x1 columns[2]; row_major float1x2 rows[3]; float last;
};
ConstantBuffer<S> constants;
StructuredBuffer<S> items;
float4 main() : SV_Target { return constants.last + items[0].last; }
"""


def reflected(code, profile, stage, is_16bit=False):
    arguments = ["-T", f"{profile}_6_5", "-E", "main", "-HV", "2021"]
    dxil, log = library().run(code.encode(), arguments + ["-enable-16bit-types"] * is_16bit)
    assert dxil, log
    options = {"16bit_types": is_16bit, "register_shifts": dict.fromkeys("btsu", 0)}
    reflection = reflect(dxil, disassemble, name="main", stage=stage, code=code, options=options)
    return reflection, disassemble(dxil)


def starts(structs, type, offset=0):
    if type["kind"] == "array":
        return starts(structs, type["element"], offset)
    if type["kind"] != "struct":
        return [offset]
    members = structs[type["name"]]["members"]
    return [at for each in members for at in starts(structs, each["type"], offset + each["offset"])]


@pytest.mark.parametrize("is_16bit", [False, True])
def test_both_layouts_are_dxcs(is_16bit):
    reflection, listing = reflected(DATA, "ps", "fragment", is_16bit)
    assert len(reflection["bindings"]) == 2
    for each in reflection["bindings"]:
        body = re.search(rf" {each['name']}\n; {{(.*?)^; }}", listing, re.M | re.S)[1]
        printed = re.findall(r"^; +[^}\s].*; Offset: *(\d+)", body, re.MULTILINE)
        assert starts(reflection["structs"], each["type"]) == list(map(int, printed))
    members = {each["name"]: each for each in reflection["structs"]["S"]["members"]}
    assert members["low"]["bit_fields"][1] == {"name": "high", "offset": 4, "bits": 12}
    assert members["grid"]["type"]["name"] == "array<array<vec2<f32>, 3>, 2>"
    assert members["turns"]["type"]["name"] == "array<mat3x3<f32>, 2>"
    assert (members["turns"]["matrix_stride"], members["turns"]["row_major"]) == (12, True)
    assert members["columns"]["type"]["name"] == "array<vec3<f32>, 2>"
    assert members["rows"]["type"]["name"] == "array<vec2<f32>, 3>"
    assert members["small"]["type"]["name"] == ("f16" if is_16bit else "f32")


def test_resources_and_semantics():
    code = """
    cbuffer C : register(b2, space1) { float4 q : packoffset(c1); float p : packoffset(c0.y); };
    Texture2DArray<uint2> grid[2][3] : register(t4);
    struct Material { Texture2D albedo; }; Material material;
    AppendStructuredBuffer<float3> list;
    float4 main(nointerpolation uint2 i : TEXCOORD0, centroid float a[2] : EXTRA3) : SV_Target1 {
        list.Append(a[1]);
        return q + p + grid[i.x][i.y][i.xyy].x + material.albedo[i];
    }"""
    reflection = reflected(code, "ps", "fragment")[0]
    found = {each["name"]: each for each in reflection["bindings"]}
    assert found.keys() == {"C", "grid", "material.albedo", "list"}
    assert found["C"]["target"] == {"class": "b", "register": 2, "space": 1}
    assert [(m["name"], m["offset"]) for m in reflection["structs"]["C"]["members"]] == [
        ("p", 4),
        ("q", 16),
    ]
    assert (found["grid"]["count"], found["grid"]["type"]["name"]) == (6, "texture_2d_array<u32>")
    assert (found["list"]["counter"], found["list"]["access"]) == (True, "read_write")
    first, second = reflection["inputs"]
    assert (first["name"], first["interpolation"]) == ("TEXCOORD0", "flat")
    assert (second["target"], second["sampling"]) == ({"semantic": "EXTRA", "index": 3}, "centroid")
    assert reflection["outputs"][0]["location"] == 1


VERTEX = "struct V { float4 p : SV_Position; };"
PATCH = "struct F { float e[3] : SV_TessFactor; float i : SV_InsideTessFactor; };"


@pytest.mark.parametrize(
    ("profile", "stage", "code", "expected"),
    [
        (
            "gs",
            "geometry",
            """[maxvertexcount(5)]
            void main(line V v[2], inout TriangleStream<V> s) { s.Append(v[0]); }""",
            {
                "input_primitive": "lines",
                "output_primitive": "triangle_strip",
                "output_vertices": 5,
            },
        ),
        (
            "hs",
            "tess_control",
            """F f() { return (F)1; }
            [domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_ccw")]
            [outputcontrolpoints(4)] [patchconstantfunc("f")]
            V main(InputPatch<V, 3> v) { return v[0]; }""",
            {"output_vertices": 4, "spacing": "fractional_odd", "winding": "ccw"},
        ),
        (
            "ds",
            "tess_evaluation",
            '[domain("tri")] V main(F f, OutputPatch<V, 3> v) { return v[0]; }',
            {"input_primitive": "triangles"},
        ),
        (
            "ms",
            "mesh",
            """[numthreads(2, 3, 1)] [outputtopology("triangle")]
            void main(out vertices V v[6], out indices uint3 i[2]) {
                SetMeshOutputCounts(1, 1); v[0].p = 1; i[0] = 0;
            }""",
            {"workgroup_size": [2, 3, 1], "output_primitives": 2, "output_primitive": "triangles"},
        ),
        (
            "as",
            "task",
            "[numthreads(4, 1, 1)] void main() { V v = (V)0; DispatchMesh(1, 1, 1, v); }",
            {"workgroup_size": [4, 1, 1], "payload_size": 16},
        ),
        (
            "ps",
            "fragment",
            "[earlydepthstencil] float4 main(V v) : SV_Target { return WaveActiveSum(v.p); }",
            {"early_fragment_tests": True, "features": ["subgroups"]},
        ),
    ],
)
def test_each_stages_modes(profile, stage, code, expected):
    reflection = reflected(VERTEX + PATCH + code, profile, stage)[0]
    found = reflection | reflection["modes"]
    assert {key: found[key] for key in expected} == expected

"""The faults of DXC that the printed HLSL avoids. `docs/dxc.md` lists them all."""

import re
import struct
from pathlib import Path

import pytest

from dxc import compile_translation
from dxil_machine import run_container, run_dxil
from gpu import run_translation
from hlsl import hlsl

GIVEN = struct.pack("<256f", *range(256))


def results(declarations, body, given="array<vec4f, 4>", **options):
    """What the DXIL and the SPIR-V both store.

    Each float of `given` is its own index, and `zero` is not constant.
    """
    source = f"""
        {declarations}
        @group(0) @binding(0) var<uniform> given: {given};
        @group(0) @binding(1) var<storage, read_write> result: vec4f;
        @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) zero: u32) {{
            {body}
        }}"""
    made, buffers = hlsl(source, **options), {"given": GIVEN, "result": bytes(16)}
    stored = run_dxil(made, buffers)["result"]
    assert run_translation(made, buffers)["result"] == stored
    return list(struct.unpack("<4f", stored))


@pytest.mark.parametrize(
    ("first", "changed", "made", "read"),
    [
        ("vec3f(0, 1, 0)", "v.y", "Hit(v, 2)", "made.normal.y"),
        ("array(1f, 1)", "v[1]", "array(v, v)", "made[1][1]"),
        ("mat2x2f(1, 1, 1, 1)", "v[1].x", "array(v)", "made[0][1].x"),
        ("Hit(vec3f(1), 1)", "v.distance", "array(v, v)", "made[0].distance"),
        ("vec3f(1)", "v.y", "array(Hit(v, 2))", "made[0].normal.y"),
    ],
)
def test_an_aggregate_takes_a_variables_present_value(first, changed, made, read):
    body = f"var v = {first}; {changed} += given[1].z; let made = {made}; result.x = {read};"
    assert results("struct Hit { normal: vec3f, distance: f32 }", body)[0] == 7


@pytest.mark.parametrize(
    ("type", "path"), [("mat2x4f", ""), ("Frame", ".m"), ("array<Frame, 2>", "[1].m")]
)
def test_a_workgroup_matrix_beside_a_typed_cbuffer(type, path):
    declarations = f"struct Frame {{ m: mat2x4f, tint: vec4f }} var<workgroup> tile: {type};"
    body = f"""
        tile = given;
        let m = &tile{path};
        m[1].x += 100;
        result = vec4f(m[0].z, m[zero][zero + 1], m[1].x, (*m * vec2f(0, 1)).x) - given{path}[0].x;
    """
    assert results(declarations, body, type, typed_cbuffers=True) == [2, 1, 104, 104]


@pytest.mark.parametrize("given", ["Bones", "Skin"])
def test_a_typed_cbuffers_array_of_matrices_as_an_argument(given):
    declarations = """
        alias Bones = array<mat4x4f, 2>;
        struct Skin { bones: Bones }
        fn column(bones: Bones) -> vec4f { return bones[1][0]; }"""
    body = f"result = column(given{'.bones' * (given == 'Skin')});"
    assert results(declarations, body, given, typed_cbuffers=True) == [16, 17, 18, 19]


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize(
    ("type", "path", "start"),
    [
        ("array<Light, 1>", "[zero]", 0),
        ("Scene", ".lights[0]", 0),
        ("array<Scene, 1>", "[0].lights[0]", 0),
        ("array<array<Light, 1>, 1>", "[0][0]", 0),
        ("array<array<Light, 1>, 2>", "[1][zero]", 12),
        ("array<array<Light, 2>, 1>", "[zero][1]", 12),
    ],
)
def test_copies_of_an_array_of_one_struct_with_a_matrix(type, path, start, typed):
    declarations = f"""
        struct Light {{ to_shadow: mat2x4f, colour: vec4f }}
        struct Scene {{ lights: array<Light, 1> }}
        var<workgroup> tile: {type};
        fn same(value: {type}) -> {type} {{ return value; }}"""
    body = f"""
        let copy = given;
        tile = same(copy);
        var pair = array({type}(), tile);
        result = pair[1]{path}.to_shadow[1] + pair[1]{path}.colour + pair[0]{path}.colour;"""
    expected = [2 * (start + index) + 12 for index in range(4)]
    assert results(declarations, body, type, typed_cbuffers=typed) == expected


@pytest.mark.parametrize("index", ["zero", "0"])
def test_a_part_of_a_zero_value(index):
    body = (
        f"result = array<array<vec4f, 3>, 2>()[{index}][2 - zero] + Hit().normal.xyzz + given[1];"
    )
    assert results("struct Hit { normal: vec3f }", body) == [4, 5, 6, 7]


def test_fract_of_a_negative_value_that_dxc_folds():
    body = "var x = -0.25; for (var i = 0; i < 2; i++) { result[i] = fract(x - f32(i) / 2); }"
    assert results("", body + "result.z = fract(-given[0].w / 4);") == [0.75, 0.25, 0.25, 0]


@pytest.mark.parametrize("change", ["[1].y += 3", "[1][1] *= 2.5"])
def test_a_compound_assignment_to_a_matrix_without_optimization(change):
    source = f"""
        @group(0) @binding(0) var<storage, read_write> result: f32;
        @compute @workgroup_size(1) fn main() {{
            var pair = array(mat2x2f(), mat2x2f(0, 0, 0, result));
            pair[1]{change};
            result = pair[1][1].y;
        }}"""
    made = hlsl(source)
    container = compile_translation(made, optimization=0)
    stored = run_container(container, made.reflection, {"result": struct.pack("<f", 2)})
    assert stored["result"] == struct.pack("<f", 5)


def test_a_struct_made_of_a_buffers_array():
    declarations = "struct Mixed { given: array<vec4f, 4>, own: array<vec4f, 2> }"
    body = """
        let own = array(vec4f(f32(zero)), vec4f(1));
        let mixed = Mixed(given, own);
        result = mixed.given[1] + mixed.own[1];"""
    assert results(declarations, body, typed_cbuffers=True) == [5, 6, 7, 8]


def test_a_typed_cbuffers_matrices_two_arrays_deep():
    given, body = "array<array<mat2x4f, 2>, 2>", "result = given[1][zero + 1][1];"
    assert results("", body, given, typed_cbuffers=True) == [28, 29, 30, 31]


def test_each_fault_in_the_manual_names_a_test():
    tests = Path(__file__).parents[1]
    page = (tests.parents[1] / "docs/dxc.md").read_text("utf-8")
    rows = re.findall(r"^\| (?:DXIL|SPIR-V|Both) \|.* `?(\S+?)`? \|$", page, re.MULTILINE)
    code = "".join(path.read_text("utf-8") for path in tests.rglob("test_*.py"))
    assert rows and [name for name in rows if f"def {name}(" not in code] == []

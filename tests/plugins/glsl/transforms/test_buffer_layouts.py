"""Each buffer form has the source's bytes: random layouts are copied on the device."""

import random
import struct

import pytest

from glsl_sources import bound, compute, fragment, remake
from glslang import assert_holds, glsl, refusal, run_glsl
from shaderbuild import ir
from transforming import assert_transforms


def uniform(members, read, more=""):
    declarations = f"{more} struct U {{ {members} }}" + bound("<uniform> u: U")
    return fragment(f"return vec4f({read});", declarations)


def test_a_layout_that_agrees_keeps_its_types():
    made = glsl(uniform("a: vec3f, b: f32, m: mat3x3f", "u.m * u.a, u.b"))
    assert_holds(made, "uniform u_block { vec3 a; float b; mat3 m; } u;", "vec4(u.m * u.a, u.b)")


def test_a_gap_is_an_offset_or_padding():
    source = uniform("@size(12) a: f32, b: f32", "u.b")
    assert_holds(glsl(source), "{ float a; layout(offset = 12) float b; }")
    assert_holds(glsl(source, version=330), "{ float a; uint pad4; uint pad8; float b; }")


def test_a_gap_in_an_inner_struct_makes_a_twin():
    source = uniform("i: I", "whole(u.i)", "struct I { @size(8) a: f32, b: f32 }")
    source += "fn whole(i: I) -> f32 { return i.b; }"
    twin = "struct I_std140 { float a; uint pad4; float b; };"
    assert_holds(glsl(source), twin, "I(u.i.a, u.i.b)")


def test_a_large_gap_is_an_array():
    source = uniform("@size(4096) a: f32, b: f32", "u.b")
    assert_holds(glsl(source, version=300), "uint pad12; uvec4 pad16[255]; float b;")


def test_a_two_row_matrix_is_words():
    made = glsl(uniform("a: f32, m: mat2x2f", "u.m[1], u.m[0]"))
    assert_holds(made, "{ uvec4 u[2]; };", "uintBitsToFloat(u[1].xy), uintBitsToFloat(u[0].zw)")


def test_barriers_make_buffers_coherent():
    buffers = bound("<storage, read_write> a: u32", "<storage> b: u32")
    assert "coherent" not in glsl(compute("a = b;", buffers)).code
    made = glsl(compute("a = b; storageBarrier();", buffers))
    assert_holds(made, "coherent buffer a_block", "1) readonly buffer b_block")


class Types:
    """Seeded WGSL types, with `@size` and `@align` here and there."""

    def __init__(self, seed):
        self.random, self.declarations = random.Random(seed), []

    def any(self, depth):
        pick, scalar = self.random.choice, self.random.choice(["f32", "f32", "f16"])
        kind = pick(["scalar", "vector", "matrix"] + ["array", "struct"] * depth)
        if kind == "array":
            return f"array<{self.any(depth - 1)}, {pick([1, 2, 5])}>"
        if kind == "struct":
            return self.struct(depth - 1)
        if kind == "matrix":
            return f"mat{pick('234')}x{pick('234')}<{scalar}>"
        scalar = pick([scalar, "i32", "u32"])
        return scalar if kind == "scalar" else f"vec{pick('234')}<{scalar}>"

    def struct(self, depth):
        members = []
        for index in range(self.random.randint(1, 4)):
            type = self.any(depth)
            decorations = ["", "", "@align(64)"] + ["@size(76)"] * (
                "array" not in type and "S" not in type
            )
            members.append(f"{self.random.choice(decorations)} m{index}: {type}")
        name = f"S{len(self.declarations)}"
        self.declarations.append(f"struct {name} {{ {', '.join(members)} }}")
        return name


def _data_bytes(type, structs, at=0):
    """The offset of each byte that is no padding."""
    if type["kind"] == "struct":
        for member in structs[type["name"]]["members"]:
            yield from _data_bytes(member["type"], structs, at + member["offset"])
    elif type["kind"] == "array":
        for index in range(type["count"]):
            yield from _data_bytes(type["element"], structs, at + index * type["stride"])
    elif type["kind"] == "matrix":
        size = type["rows"] * (2 if type["scalar"] == "f16" else 4)
        for column in range(type["columns"]):
            yield from range(at + column * type["stride"], at + column * type["stride"] + size)
    else:
        yield from range(at, at + type["size"])


@pytest.mark.parametrize("seed", range(24))
def test_a_copy_moves_each_datum_and_no_padding(seed):
    types = Types(seed)
    name = types.struct(2)
    space = ["uniform", "storage"][seed % 3 == 0]
    declarations = "enable f16;" + "".join(types.declarations)
    declarations += bound(f"<{space}> a: {name}", f"<storage, read_write> b: {name}")
    source = compute("var local = a; b = local;", declarations)
    reflection = glsl(source, version=310).reflection
    type = reflection["bindings"][0]["type"]
    size = -(-type["size"] // 16) * 16
    # Each pair of bytes is a normal number, as an f16 and as the top half of an f32.
    given = b"".join(struct.pack("<H", 0x3C00 + n % 0x1000) for n in range(size // 2))
    wanted = bytearray(b"\xee" * size)
    for at in _data_bytes(type, reflection["structs"]):
        wanted[at] = given[at]
    assert run_glsl(source, {"a": given, "b": b"\xee" * size})["b"] == wanted


def _floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def _matrix(**layout):
    return ir.Struct("M", [ir.Member("m", ir.matrix(ir.F32, 2, 2), size=64, **layout)])


@pytest.mark.parametrize(
    ("layout", "form", "places"),
    [
        ({"row_major": True}, "layout(row_major) mat2 m;", [0, 2, 1, 3]),
        ({"matrix_stride": 16}, "layout(std140,", [0, 1, 4, 5]),
        ({"matrix_stride": 24, "row_major": True}, "uint data[];", [0, 6, 1, 7]),
    ],
)
def test_other_matrix_layouts(layout, form, places):
    source = compute(
        "data.m = mat2x2f(1, 2, 3, 4); data.m[1][i] += data.m[0].y * 10;",
        "struct M { m: mat2x2f }" + bound("<storage, read_write> data: M", "<uniform> i: u32"),
    )
    edit = remake("data", store=_matrix(**layout))
    assert_holds(glsl(source, edit=edit, vulkan=True), form)
    wanted = [9.0] * 16
    for place, value in zip(places, [1, 2, 3, 24], strict=True):
        wanted[place] = value
    result = run_glsl(source, {"data": _floats(*[9] * 16), "i": 1}, edit=edit)
    assert result["data"] == _floats(*wanted)


def test_a_tight_layout_is_scalar_on_vulkan_and_words_on_opengl():
    source = compute("data[1].z = data[0].x;", bound("<storage, read_write> data: array<vec3f, 2>"))
    edit = remake("data", store=ir.array(ir.vector(ir.F32, 3), 2, 12))
    assert_holds(glsl(source, edit=edit, vulkan=True), "GL_EXT_scalar_block_layout", "(scalar,")
    assert_holds(glsl(source, edit=edit), "data[5] = ", "data[0]")


def test_lengths_atomics_and_halves_in_words():
    def spread(element):
        return ir.Struct("D", [ir.Member("a", ir.array(element, 0, 24), offset=24)])

    def source(element, body):
        declarations = f"enable f16; struct D {{ a: array<{element}> }}"
        return compute(body, declarations + bound("<storage, read_write> d: D"))

    counting = source("atomic<i32>", "atomicSub(&d.a[1], i32(arrayLength(&d.a)));")
    edit = remake("d", store=spread(ir.atomic(ir.I32)))
    result = run_glsl(counting, {"d": bytes(96)}, edit=edit)["d"]
    assert struct.unpack("<24i", result) == (0,) * 12 + (-3,) + (0,) * 11
    error = refusal(source("atomic<i32>", "atomicMin(&d.a[1], 1);"), edit=edit)
    assert error.message == "GLSL has no atomicMin of i32 in a buffer of this layout"
    halves = source("vec2h", "d.a[0].y = d.a[0].x + 1;")
    edit = remake("d", store=spread(ir.vector(ir.F16, 2)))
    result = run_glsl(halves, {"d": struct.pack("<24e", *[2] * 24)}, edit=edit)["d"]
    assert struct.unpack("<24e", result) == (2,) * 13 + (3,) + (2,) * 10


def test_a_two_row_matrix_in_a_uniform_buffer_is_read_as_words():
    source = """
        struct U { m: mat2x2f }
        @group(0) @binding(0) var<uniform> u: U;
        @compute @workgroup_size(1) fn main() { let column = u.m[1]; }"""
    expected = """
        @group(0) @binding(0) var<uniform> u: array<vec4<u32>, 1>

        @compute @workgroup_size(1, 1, 1)
        fn main() {
          let column = bitcast<vec2<f32>>(u[0u].zw)
        }"""
    assert_transforms("glsl_buffer_layouts", source, expected, target="glsl")

import math
import struct

import pytest

from shaderbuild import translate
from shaderbuild.testing.comparison import BufferOutput
from shaderbuild.testing.terminal import show_number
from shaderbuild.testing.tolerance import Tolerance
from shaderbuild.testing.values import Layout

PARTICLES = """
struct Particle { id: u32, velocity: vec3f }
struct All { count: u32, spin: mat2x3f, particles: array<Particle> }
@group(0) @binding(0) var<storage, read_write> all: All;
@compute @workgroup_size(1) fn main() { all.count = 1; }"""


@pytest.fixture(scope="module")
def layout():
    reflection = translate(PARTICLES, "hlsl")[0].reflection
    return Layout(reflection["bindings"][0]["type"], reflection["structs"], 3)


def particles(layout, *pairs):
    value = {"particles": [{"id": id, "velocity": {"y": y}} for id, y in pairs]}
    return layout.pack(value, "all")


def fields(mismatch):
    return [(each.field, each.expected, each.actual) for each in mismatch.first] if mismatch else []


def test_values_lie_at_the_offsets_that_wgsl_gives_them(layout):
    value = {
        "count": 7,
        "spin": [[1, 2, 3], [4, 5, 6]],
        "particles": {"2": {"velocity": [8, 9, 10]}},
    }
    data = layout.pack(value, "all").data
    assert len(data) == 48 + 3 * 32
    assert struct.unpack_from("<I12x3f4x3f", data) == (7, 1, 2, 3, 4, 5, 6)
    assert struct.unpack_from("<3f", data, 48 + 2 * 32 + 16) == (8, 9, 10)
    assert layout.unpack(data)["particles"][2] == {"id": 0, "velocity": [8, 9, 10]}


def test_a_mismatch_names_the_field_and_both_values(layout):
    one, other = (particles(layout, (1, 0), (2, y)).data for y in (0.5, 0.75))
    mismatch = BufferOutput("all", layout).against_run(one, other, "a run")
    assert fields(mismatch) == [("all.particles[1].velocity.y", 0.5, 0.75)]


def test_padding_is_ignored(layout):
    data = bytearray(layout.size)
    for offset in (4, 28, 44, 52, 76):
        data[offset] = 1
    assert BufferOutput("all", layout).against_run(bytes(layout.size), bytes(data), "") is None


def test_only_stated_values_are_expected_and_the_rest_is_left_to_the_reference(layout):
    output = BufferOutput("all", layout, layout.pack({"particles": [{"id": 1}]}, "all"))
    actual, reference = particles(layout, (1, 2)).data, particles(layout, (9, 3)).data
    assert output.has_expected and not output.complete
    assert output.against_expected(actual) is None
    assert fields(output.beyond_expected(reference, actual, "")) == [
        ("all.particles[0].velocity.y", 3, 2)
    ]


@pytest.mark.parametrize(
    ("actual", "count"),
    [
        ([(2, 0.5), (3, 0.25), (1, 1.0)], 0),
        ([(3, 0.250001), (1, 1.00001), (2, 0.5)], 0),
        ([(2, 0.5), (2, 0.5), (1, 1.0)], 2),
        ([(2, 0.25), (3, 0.5), (1, 1.0)], 2),
    ],
)
def test_any_order_matches_whole_elements_once_each(layout, actual, count):
    expected = particles(layout, (1, 1.0), (2, 0.5), (3, 0.25))
    output = BufferOutput("all", layout, expected, unordered=layout.runtime_array)
    data = particles(layout, *actual).data
    assert len(fields(output.against_expected(data))) == count
    assert len(fields(output.against_run(expected.data, data, ""))) == count


def test_any_order_of_many_elements_that_are_only_close(layout):
    many = layout.with_length(2000)
    expected = particles(many, *((0, n) for n in range(2000))).data
    actual = particles(many, *((0, n * 7 % 2000 * 1.00001) for n in range(2000))).data
    output = BufferOutput("all", many, unordered=many.runtime_array)
    assert output.against_run(expected, actual, "") is None


@pytest.mark.parametrize(
    ("tolerance", "expected", "actual", "agrees"),
    [
        (Tolerance(), 0.0, -0.0, True),
        (Tolerance(), math.nan, -math.nan, True),
        (Tolerance(1e30), math.nan, 0, False),
        (Tolerance(1e30), 0, math.nan, False),
        (Tolerance(), math.inf, math.inf, True),
        (Tolerance(1e30, 1e30, 1 << 31), math.inf, -math.inf, False),
        (Tolerance(absolute=0.5), 1, 1.5, True),
        (Tolerance(absolute=0.5), 1, 1.625, False),
        (Tolerance(relative=0.25), -8, -10, True),
        (Tolerance(relative=0.25), -8, -5.5, False),
        (Tolerance(ulps=2), 1, 1 + 2**-22, True),
        (Tolerance(ulps=2), 1, 1 + 3 * 2**-23, False),
        (Tolerance(ulps=2), 2**-149, -(2**-149), True),
    ],
)
def test_tolerances(tolerance, expected, actual, agrees):
    assert tolerance.accepts(expected, actual, "f32") == agrees


def test_ulps_are_those_of_the_scalar():
    assert Tolerance(ulps=1).accepts(1, 1 + 2**-10, "f16")
    assert not Tolerance(ulps=1).accepts(1, 1 + 2**-51, "f64")


@pytest.mark.parametrize(
    ("value", "scalar", "text"),
    [
        (struct.unpack("f", struct.pack("f", 0.1))[0], "f32", "0.1"),
        (1 + 2**-23, "f32", "1.0000001"),
        (65504.0, "f16", "65500.0"),
        (math.nan, "f32", "nan"),
        (0xFFFFFFFF, "u32", "4294967295 (0xffffffff)"),
    ],
)
def test_numbers_show_the_digits_that_matter(value, scalar, text):
    assert show_number(value, scalar) == text

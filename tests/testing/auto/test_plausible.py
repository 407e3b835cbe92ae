import numpy as np
import pytest

from shaderbuild import translate
from shaderbuild.testing.auto.fields import fields_of
from shaderbuild.testing.auto.plausible import STYLES, Chooser
from shaderbuild.testing.values import Layout

SOURCE = """enable f16;
struct Item { slot: u32, half: vec3h, turn: mat2x3f, packedColor: u32 }
struct All {
    count: u32, startIndex: i32, is_lit: u32, total: atomic<u32>, view: mat4x4f, items: array<Item>
}
@group(0) @binding(0) var<storage, read_write> all: All;
@compute @workgroup_size(1) fn main() { all.count = 1; }
"""
REFLECTION = translate(SOURCE, "hlsl")[0].reflection
LAYOUT = Layout(REFLECTION["bindings"][0]["type"], REFLECTION["structs"], 50)


def test_fields_hold_each_scalar_of_the_layout_once():
    fields = fields_of(LAYOUT, "all")
    found = [(at, each.type["scalar"]) for each in fields for at in each.offsets.ravel().tolist()]
    assert sorted(found) == list(LAYOUT.scalars(LAYOUT.type))


@pytest.mark.parametrize("style", STYLES)
def test_floats_are_finite_counts_small_and_indices_below_the_counts(style):
    value = LAYOUT.unpack(Chooser(3, style).buffer("all", LAYOUT))
    items = value["items"]
    assert value["count"] in style.counts
    assert {value["startIndex"], value["is_lit"]} <= {0, 1}
    assert value["total"] == 0
    assert max(item["slot"] for item in items) < max(1, min(style.counts))
    halves = np.array([item["half"] for item in items])
    assert style.low - 0.001 <= halves.min() < halves.max() <= style.high
    assert np.abs(np.array(value["view"]) - np.eye(4)).max() <= 0.125
    bits = np.array([item["packedColor"] for item in items], "<u4")
    assert bits.min() > 1 << 24
    assert np.isfinite(bits.view("<f4")).all() and np.isfinite(bits.view("<f2")).all()


def test_the_seed_and_the_name_decide():
    def made(seed, name):
        return Chooser(seed, STYLES[0]).buffer(name, LAYOUT)

    assert made(1, "a") == made(1, "a")
    assert len({made(1, "a"), made(2, "a"), made(1, "b"), made(-(10**30), "a")}) == 4


def test_a_nudge_moves_each_float_a_little_and_no_integer():
    plain, nudged = (Chooser(0, STYLES[0], nudge).buffer("all", LAYOUT) for nudge in (0, 1))
    for field in fields_of(LAYOUT, "all"):
        one, other = field.read(plain), field.read(nudged)
        if field.type["scalar"].startswith("f"):
            assert (one != other).all()
            assert np.allclose(one, other, rtol=3e-3 if one.itemsize == 2 else 1e-5, atol=0)
        else:
            assert (one == other).all()

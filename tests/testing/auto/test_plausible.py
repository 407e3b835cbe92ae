import numpy as np
import pytest

from shaderbuild.builder.config import Target
from shaderbuild.builder.config.variants import Variant
from shaderbuild.pipeline.host import default_host
from shaderbuild.pipeline.shader import Shader
from shaderbuild.testing.auto.generating import Generator
from shaderbuild.testing.auto.influence import trace_influence
from shaderbuild.testing.auto.inputs import STYLES, Draw, Inputs, Key, Values, length_key
from shaderbuild.testing.auto.subjects import Subject
from shaderbuild.testing.programs import ProgramBuilder
from shaderbuild.testing.scenario import SourceFile

SOURCE = """enable f16;
struct Item { slot: u32, half: vec3h, turn: mat2x3f, scales: u32, nibbles: u32 }
struct All { count: u32, startIndex: i32, is_lit: u32, view: mat4x4f, items: array<Item> }
@group(0) @binding(0) var<storage, read_write> all: All;
@compute @workgroup_size(4) fn main(@builtin(workgroup_id) id: vec3u) {
    for (var i = u32(all.startIndex); i < all.count; i++) {
        let item = all.items[all.items[i].slot + all.is_lit + id.z];
        all.view[0].x = unpack2x16float(item.scales).x * f32(item.nibbles >> 28);
    }
}
"""
SHADER = Shader.from_bytes(default_host(), "a.wgsl", SOURCE.encode())
FILE = SourceFile("a.wgsl", SOURCE.encode())
WORKSHOP = ProgramBuilder(default_host(), [Target("", "hlsl", {})], None, None)
DRAFTER = Generator(Subject("a.wgsl", Variant(), "main", "compute", SHADER, FILE), WORKSHOP, 0)
INFLUENCE = trace_influence(SHADER._copy("main")[1], {})


def drafted(style=STYLES[0], counts=3, data=3, chosen=None):
    chosen = {length_key("all"): Values(50, 50), **(chosen or {})}
    return DRAFTER.generate(Inputs(Draw(style, counts), Draw(style, data), chosen), INFLUENCE)


def value_of(generated):
    return generated.layouts["all"].unpack(generated.keys["inputs"]["all"])


def test_fields_hold_each_scalar_of_the_layout_once():
    generated = drafted()
    fields, layout = generated.fields["all"], generated.layouts["all"]
    found = [(at, each.type["scalar"]) for each in fields for at in each.offsets.ravel().tolist()]
    assert sorted(found) == list(layout.scalars(layout.type))


@pytest.mark.parametrize("style", STYLES)
def test_each_integer_suits_what_the_shader_does_with_it(style):
    value = value_of(drafted(style))
    items = value["items"]
    assert value["count"] in style.counts
    assert value["is_lit"] in (0, 1) and 0 <= value["startIndex"] < 4
    assert max(item["slot"] for item in items) <= max(style.counts)
    assert len({item["nibbles"] >> 28 for item in items}) > 8
    halves = np.abs(np.array([item["scales"] for item in items], "<u4").view("<f2"))
    assert 0.002 < halves.min() < halves.max() <= 2
    assert np.abs(np.array(value["view"]) - np.eye(4)).max() <= 0.25


def test_only_an_axis_whose_id_is_used_has_several_workgroups():
    x, y, z = drafted().keys["dispatch"]
    assert (x, y) == (1, 1) and z > 1


def test_the_data_can_change_while_the_counts_stay():
    one, other = (value_of(drafted(STYLES[9], data=data)) for data in (1, -(10**30)))
    assert one == value_of(drafted(STYLES[9], data=1))
    assert one["count"] == other["count"] and one["items"] != other["items"]


def test_a_choice_changes_one_component_and_nothing_else():
    plain = value_of(drafted())
    chosen = value_of(drafted(chosen={Key("all.items.half", 1): Values(5, 5)}))
    for item in plain["items"]:
        item["half"][1] = 5
    assert chosen == plain

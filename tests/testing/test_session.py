"""Immediate data, overrides and the references, as a test file reaches them."""

import pytest

from gpu import assert_passed, check, check_everywhere, outcome_of, session
from gpu_project import divide_hlsl
from shaderbuild.testing.reading.files import spec_from
from shaderbuild_gpu.webgpu.faults import caveats


@pytest.mark.parametrize("format", ["hlsl", "spirv"])
@pytest.mark.parametrize(
    ("scalar", "values"),
    [
        ("i16", [-300, 32767, -32768]),
        ("u16", [1, 65535, 32768]),
        ("f16", [1.5, -65504, 2**-14]),
        ("i32", [-1, 2**31 - 1, -(2**31)]),
        ("u32", [1, 2**32 - 1, 2**31]),
        ("f32", [1.5, -(2.0**100), 1 + 2**-23]),
        ("i64", [-(2**40) - 1, 2**63 - 1, -(2**63)]),
        ("u64", [2**40 + 1, 2**64 - 1, 2**63]),
        ("f64", [1 + 2**-52, -(2.0**500), 0.1]),
    ],
)
def test_immediate_data_of_each_width(format, scalar, values):
    source = f"""{"enable f16;" * (scalar == "f16")}
        struct Data {{ lead: u32, one: {scalar}, two: {scalar}, three: vec3<{scalar}> }}
        var<immediate> data: Data;
        @group(0) @binding(0) var<storage, read_write> seen: array<{scalar}, 6>;
        @compute @workgroup_size(1) fn main() {{
            let v = data.three;
            seen = array(data.two, data.one, v.z, v.y, v.x, {scalar}(data.lead));
        }}"""
    a, b, c = values
    keys = {
        "options": {"extra_scalars": True},
        "inputs": {"data": {"lead": 9, "one": a, "two": b, "three": [c, a, b]}},
        "expect": {"seen": [b, a, b, a, c, 9]},
        "tolerance": {"absolute": 0},
    }
    check(source, keys, format=format, validate=True)


def test_overrides_go_by_name_or_by_id_on_every_runner():
    source = """
        override WIDTH: u32;
        @id(7) override GAIN = 1.0;
        @id(0) override BIAS = 0;
        override FLIP = false;
        @group(0) @binding(0) var<storage, read_write> seen: array<f32>;
        @compute @workgroup_size(WIDTH) fn main(@builtin(local_invocation_index) i: u32) {
            seen[i] = select(1.0, -1.0, FLIP) * GAIN * f32(i32(i) + BIAS);
        }"""
    keys = "overrides = { WIDTH = 3, 7 = 0.5, BIAS = 2, FLIP = true }\nexpect.seen = [-1, -1.5, -2]"
    check_everywhere(source, keys)


def test_each_pass_has_its_own_immediate_data():
    source = """var<immediate> digit: u32;
        @group(0) @binding(0) var<storage, read_write> number: u32;
        @compute @workgroup_size(1) fn main() { number = number * 10 + digit; }"""
    keys = """inputs = { first = 4, second = 2 }
        pass = [{ bind.digit = "first" }, { bind.digit = "second", repeat = 2 }]
        expect.number = 422"""
    check_everywhere(source, keys, unable=["dawn"])


def test_a_buffer_that_is_left_out_has_an_element_for_each_invocation():
    source = """@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @compute @workgroup_size(3) fn main() { out[0] = arrayLength(&out); }"""
    check_everywhere(source, "dispatch = [2, 2]\nexpect.out = [12]")
    check_everywhere(source, "lengths.out = 5\nexpect.out = [5]")


def test_a_test_in_which_nothing_was_written_says_so():
    source = """@group(0) @binding(0) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() { if out > 0 { out++; } }"""
    assert "changed none of its outputs" in check(source, validate=True).notes[0]


def test_an_error_in_the_shader_fails_the_test():
    outcome = outcome_of("@compute @workgroup_size(1) fn main() { oops(); }", references=())
    assert outcome.status == "failed"
    assert outcome.message.startswith("test.wgsl:1:41: error:")


def test_a_feature_that_the_device_lacks_skips_the_test():
    source = """@group(0) @binding(0) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() { out = 1; }"""
    outcome = outcome_of(source, "dispatch = [1, 4000000000]", validate=True)
    assert outcome.status == "skipped"
    assert "the dispatch's y is 4000000000" in outcome.message


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("var<workgroup> a: u32;", 1),
        ("// var<workgroup> a: u32;", 0),
        ("fn f() { loop { if c { var a: array<u32, 2>; } } }", 1),
        ("fn f() { for (var i = 0; i < 2; i++) { var a: u32 = 0; } var b: u32; }", 0),
    ],
)
def test_a_caveat_is_given_only_for_a_source_that_may_meet_it(source, count):
    assert len(caveats("wgpu", source)) == count


def test_a_wgsl_target_runs_on_a_reference():
    source = """override STEP = 1u;
        @group(1) @binding(2) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() { out += STEP; }"""
    keys = "overrides.STEP = 3\ninputs.out = 4"
    *_, ours = check(source, keys, format="wgsl", references=("wgpu",)).runs
    assert ours.label.startswith("generated WGSL on ")
    assert (ours.reference, ours.outputs) == (False, {"out": bytes([7, 0, 0, 0])})


def test_features_that_do_nothing_are_named():
    source = """@group(0) @binding(0) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() { out = 1; @if(SHADOWS) { out = 2; } }"""
    misspelt = outcome_of(source, "features.SHADOW = true", references=())
    assert misspelt.status == "invalid"
    assert "did you mean 'SHADOWS'?" in misspelt.message
    assert check(source, "features.FOG = true\nexpect.out = 1", references=()).notes == [
        "no shader of this test asks for the feature 'FOG'",
        "the feature 'SHADOWS' has no value, and so is false",
    ]


def test_handwritten_code_for_a_stage_that_does_not_run_is_a_mistake():
    source = "@fragment fn main() -> @location(0) f32 { return 1; }"
    outcome = outcome_of(source, 'hlsl.vertex = "a.hlsl"', references=())
    assert (outcome.status, outcome.message) == (
        "invalid",
        "hlsl: it has no code for the fragment stage",
    )


def test_a_source_that_is_compared_only_with_itself_says_so(tmp_path):
    (tmp_path / "a.hlsl").write_text(divide_hlsl("(x + 1)"))
    keys, warm = {"shader": "a.hlsl"}, session("dxil", ())
    assert "nothing was translated" in warm.run(spec_from(keys, tmp_path)).notes[0]
    stated = keys | {"expect": {"values": {"items": [7]}}}
    assert assert_passed(warm.run(spec_from(stated, tmp_path))).notes == []

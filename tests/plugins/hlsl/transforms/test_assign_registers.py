import pytest

from gpu import run_wgsl
from hlsl import hlsl, places, refusal

SOURCE = """
    @group(0) @binding(0) var<uniform> u: f32;
    @group(0) @binding(1) var<storage> r: f32;
    @group(1) @binding(0) var<storage, read_write> w: f32;
    @group(2) @binding(5) var t: texture_2d<f32>;
    @group(2) @binding(6) var s: sampler;
    @compute @workgroup_size(1) fn main(@builtin(num_workgroups) n: vec3u) {
        w = u + r;
        _ = t;
        _ = s;
    }"""


def move(group, binding, space, register):
    return {"group": group, "binding": binding, "space": space, "register": register}


def test_groups_become_spaces():
    made = hlsl(SOURCE)
    assert places(made) == {
        "u": "b0 space0",
        "r": "t1 space0",
        "w": "u0 space1",
        "t": "t5 space2",
        "s": "s6 space2",
        "num_workgroups": "b1001 space0",
    }
    assert "RWByteAddressBuffer w : register(u0, space1);" in made.code


def test_moved_resources_run_and_each_class_has_its_own_numbers():
    bindings = [move(0, 1, 0, 0), {"name": "w", "space": 0, "register": 0}, move(9, 9, 0, 0)]
    assert [*places(hlsl(SOURCE, bindings=bindings)).values()][:3] == [
        "b0 space0",
        "t0 space0",
        "u0 space0",
    ]
    source = SOURCE.replace("_ = t;", "").replace("_ = s;", "")
    assert run_wgsl(source, {"u": 2, "r": 3}, options={"bindings": bindings})["w"] == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bindings": [move(0, 1, 2, 5)]}, "'r' and 't' would both be at register(t5, space2)"),
        ({"num_workgroups": {"space": 0, "register": 0}}, "'u' and 'num_workgroups' would both"),
        ({"bindings": [move(0, 1, 0, 0)], "vulkan": True}, "both be at binding 0 of set 0"),
    ],
)
def test_collisions_are_reported(options, message):
    error = refusal(SOURCE, **options)
    assert message in error.message
    assert error.line > 0


def test_a_hidden_resource_steps_aside():
    assert places(hlsl(SOURCE, bindings=[move(0, 0, 0, 1001)]))["num_workgroups"] == "b1002 space0"


def test_an_external_texture_has_three_places():
    source = """
        @group(1) @binding(2) var my_video: texture_external;
        @fragment fn main() -> @location(0) vec4f { return textureLoad(my_video, vec2u()); }"""
    made = hlsl(source, bindings=[{"name": "my_video_params", "space": 1, "register": 2}])
    assert places(made) == {
        "my_video": "t2 space1",
        "my_video_plane1": "t2002 space1",
        "my_video_params": "b2 space1",
    }
    assert [(each["role"], each["of"]) for each in made.reflection["hidden"]] == [
        ("plane1", "my_video"),
        ("external_parameters", "my_video"),
    ]


def test_a_library_may_share_a_binding():
    source = "@group(0) @binding(0) var a: sampler; @group(0) @binding(0) var b: sampler;"
    assert places(hlsl(source)) == {"a": "s0 space0", "b": "s0 space0"}


def test_a_resource_keeps_its_register_across_stages_and_edits():
    head = """
        @group(0) @binding(3) var<uniform> a: vec4f;
        @group(0) @binding(7) var<uniform> b: vec4f;
        var<immediate> push: vec4f;"""
    vertex = "@vertex fn main({}) -> @builtin(position) vec4f {{ return {}; }}"
    expected = {"a": "b3", "b": "b7", "immediates": "b1000", "first_index": "b1002"}
    for entry, names in [
        (vertex.format("", "b"), ["b"]),
        (vertex.format("@builtin(vertex_index) n: u32", "b"), ["b", "first_index"]),
        (vertex.format("@builtin(vertex_index) n: u32", "a + b + push"), expected),
        ("@fragment fn main() -> @location(0) vec4f { return push + b; }", ["b", "immediates"]),
    ]:
        assert places(hlsl(head + entry)) == {name: expected[name] + " space0" for name in names}

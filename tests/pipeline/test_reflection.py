"""The reflection's format, with layouts from the examples' rules in the WGSL specification."""

import json

import pytest

from shaderbuild import ShaderError, translate

COMPUTE = "@compute @workgroup_size(1) fn main() { %s }"


def reflect(source, **choices):
    (translation,) = translate(source, "hlsl", **choices)
    reflection = translation.reflection
    assert json.loads(json.dumps(reflection, allow_nan=False)) == reflection
    return reflection


def pick(rows, *keys):
    return [tuple(row.get(key) for key in keys) for row in rows]


@pytest.mark.parametrize(
    ("declaration", "kind", "access", "register"),
    [
        ("var<uniform> r: vec4f", "uniform_buffer", "read", "b"),
        ("var<storage> r: vec4f", "storage_buffer", "read", "t"),
        ("var<storage, read_write> r: vec4f", "storage_buffer", "read_write", "u"),
        ("var r: sampler", "sampler", "read", "s"),
        ("var r: sampler_comparison", "comparison_sampler", "read", "s"),
        ("var r: texture_2d<f32>", "texture", "read", "t"),
        ("var r: texture_depth_cube", "depth_texture", "read", "t"),
        ("var r: texture_storage_2d<rgba8unorm, write>", "storage_texture", "write", "u"),
        ("var r: texture_storage_3d<r32uint, read_write>", "storage_texture", "read_write", "u"),
        ("var r: texture_external", "external_texture", "read", "t"),
    ],
)
def test_a_binding_has_its_kind_access_and_register(declaration, kind, access, register):
    (binding,) = reflect(f"@group(2) @binding(5) {declaration};" + COMPUTE % "_ = r;")["bindings"]
    assert pick([binding], "name", "group", "binding") == [("r", 2, 5)]
    assert (binding["kind"], binding["access"]) == (kind, access)
    assert binding["target"] == {"class": register, "register": 5, "space": 2}


def test_bindings_are_those_reached_in_order_of_group_and_binding():
    source = """
        @group(1) @binding(0) var<uniform> last: f32;
        @group(0) @binding(7) var<uniform> second: f32;
        @group(0) @binding(3) var<uniform> unused: f32;
        @group(0) @binding(2) var<storage, read_write> first: f32;
        fn sum() -> f32 { return last + second; }
        fn never() -> f32 { return unused; }
    """
    bindings = reflect(source + COMPUTE % "first = sum();")["bindings"]
    assert [binding["name"] for binding in bindings] == ["first", "second", "last"]


@pytest.mark.parametrize(
    ("type", "expected"),
    [
        ("texture_2d_array<i32>", ("2d", True, False, "i32", None)),
        ("texture_multisampled_2d<u32>", ("2d", False, True, "u32", None)),
        ("texture_depth_cube_array", ("cube", True, False, "f32", None)),
        ("texture_storage_1d<rg32sint, write>", ("1d", False, False, "i32", "rg32sint")),
    ],
)
def test_a_texture_is_described(type, expected):
    (binding,) = reflect(f"@group(0) @binding(0) var t: {type};" + COMPUTE % "_ = t;")["bindings"]
    keys = ("dimension", "arrayed", "multisampled", "scalar", "format")
    assert pick([binding["type"]], *keys) == [expected]


def test_a_struct_has_its_offsets_sizes_and_strides():
    source = """
        struct Inner { u: f32, v: vec3f, @size(16) w: f32 }
        struct Outer {
          a: vec2f, m: mat3x2f, n: mat2x3f, @align(64) inner: array<Inner, 2>,
          count: atomic<u32>, rest: array<vec3u>,
        }
        @group(0) @binding(0) var<storage, read_write> outer: Outer;
    """
    structs = reflect(source + COMPUTE % "outer.a.x = 1;")["structs"]
    inner, outer = structs["Inner"], structs["Outer"]
    assert (inner["size"], inner["align"]) == (48, 16)
    assert pick(inner["members"], "name", "offset", "size") == [
        ("u", 0, 4),
        ("v", 16, 12),
        ("w", 28, 16),
    ]
    assert (outer["size"], outer["align"]) == (176, 64)
    assert [member["offset"] for member in outer["members"]] == [0, 8, 32, 64, 160, 176]
    types = [member["type"] for member in outer["members"]]
    assert pick(types, "kind", "size", "count", "stride") == [
        ("vector", 8, 2, None),
        ("matrix", 24, None, 8),
        ("matrix", 32, None, 16),
        ("array", 96, 2, 48),
        ("atomic", 4, None, None),
        ("array", 0, None, 16),
    ]
    assert pick(types[1:3], "columns", "rows", "scalar") == [(3, 2, "f32"), (2, 3, "f32")]
    assert types[3]["element"]["name"] == "Inner"


def test_the_stage_interface_is_flat_and_in_source_order():
    source = """
        struct In {
          @location(3) @interpolate(flat) id: u32,
          @builtin(position) at: vec4f,
          @location(0) @interpolate(linear, centroid) uv: vec2f,
        }
        struct Out { @builtin(frag_depth) depth: f32, @location(1) colour: vec4f }
        @fragment fn paint(input: In, @builtin(front_facing) front: bool) -> Out { return Out(); }
    """
    reflection = reflect(source)
    assert pick([reflection], "entry_point", "stage") == [("paint", "fragment")]
    assert "workgroup_size" not in reflection
    assert pick(reflection["inputs"], "name", "location", "builtin") == [
        ("id", 3, None),
        ("at", None, "position"),
        ("uv", 0, None),
        ("front", None, "front_facing"),
    ]
    assert reflection["inputs"][0]["interpolation"] == "flat"
    assert pick(reflection["inputs"][2:3], "interpolation", "sampling") == [("linear", "centroid")]
    assert pick(reflection["outputs"], "name", "location", "builtin") == [
        ("depth", None, "frag_depth"),
        ("colour", 1, None),
    ]


def test_a_bare_result_has_the_empty_name():
    source = "@vertex fn main() -> @builtin(position) @invariant vec4f { return vec4f(); }"
    outputs = reflect(source)["outputs"]
    assert pick(outputs, "name", "builtin", "invariant") == [("", "position", True)]


OVERRIDES = """
    @id(7) override width: u32;
    override height = width * 2;
    override gain = 0.5;
    override unused = true;
    @compute @workgroup_size(width, height) fn main() { _ = gain; }
"""


@pytest.mark.parametrize("key", ["width", "7", 7])
def test_overrides_show_their_defaults_and_values(key):
    reflection = reflect(OVERRIDES, overrides={key: 4, "gain": 2})
    assert reflection["workgroup_size"] == [4, 8, 1]
    assert pick(reflection["overrides"], "name", "default", "value") == [
        ("width", None, 4),
        ("height", None, 8),
        ("gain", 0.5, 2.0),
    ]
    assert reflection["overrides"][0]["id"] == 7
    assert [each["has_id"] for each in reflection["overrides"]] == [True, False, False]


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({}, "'width'"),
        ({"width": 0}, "must be a positive"),
        ({"width": 1, "7": 1}, "given twice"),
        ({"width": 1, "gain": 1e39}, "'gain' is f32, which cannot hold"),
        ({"width": 1, "unused": 2}, "'unused' is bool, which cannot hold"),
    ],
    ids=str,
)
def test_overrides_that_cannot_work_are_refused(overrides, said):
    with pytest.raises(ShaderError, match=said):
        reflect(OVERRIDES, overrides=overrides)


def test_hidden_buffers_and_immediate_data_are_listed_only_when_used():
    source = """
        struct Push { a: u32, b: vec2f }
        var<immediate> push: Push;
        @group(0) @binding(0) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn plain() { out = 1; }
        @compute @workgroup_size(1) fn main(@builtin(num_workgroups) n: vec3u) {
          out = push.a + n.x;
        }
    """
    plain = reflect(source, entry_point="plain")
    assert pick([plain], "hidden", "immediates", "structs", "features") == [([], None, {}, [])]
    main = reflect(source, entry_point="main")
    assert sorted(each["name"] for each in main["hidden"]) == ["immediates", "num_workgroups"]
    assert len({str(each["target"]) for each in main["hidden"]}) == 2
    assert (main["immediates"]["name"], main["immediates"]["type"]["size"]) == ("push", 16)
    assert main["features"] == ["immediates"]


def test_features_are_those_used_and_not_those_enabled():
    source = "enable f16, subgroups; @group(0) @binding(0) var<storage, read_write> x: %s;"
    assert reflect(source % "f32" + COMPUTE % "x = 1;")["features"] == []
    both = reflect(source % "f16" + COMPUTE % "x = subgroupAdd(x);")
    assert both["features"] == ["f16", "subgroups"]


def test_pixel_local_storage_is_described():
    source = """
        enable chromium_experimental_pixel_local;
        struct Tile { count: u32, depth: f32 }
        var<pixel_local> tile: Tile;
        @fragment fn main() { tile.count++; }
    """
    reflection = reflect(source)
    assert (reflection["pixel_local"]["name"], reflection["features"]) == ("tile", ["pixel_local"])
    assert [each["name"] for each in reflection["structs"]["Tile"]["members"]] == ["count", "depth"]

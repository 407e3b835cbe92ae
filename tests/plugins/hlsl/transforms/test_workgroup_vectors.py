import struct

import pytest

from dxil_machine import run_dxil
from hlsl import hlsl
from transforming import assert_transforms, assert_unchanged
from wide_hlsl import hlsl_of

NUMBERS = struct.pack("<4f", 0, 1, 2, 3)


def test_it_is_loaded_before_it_is_indexed():
    source = "var<workgroup> m: mat2x2f; fn f(i: u32) -> f32 { return m[i].y; }"
    expected = """
        fn f(i: u32) -> f32 {
          let whole = m
          return whole[i].y
        }"""
    assert_transforms("workgroup_vectors", source, expected, function="f")


def test_an_element_that_is_picked_at_run_time_is_left_alone():
    source = "var<workgroup> a: array<vec4f, 4>; fn f(i: u32) -> f32 { return a[i][i] + a[0].x; }"
    assert_unchanged("workgroup_vectors", source)


@pytest.mark.parametrize("read", ["tile.a[i]", "tile.m[i].x", "tile.m[1][i] - 1", "tile.v[1][i]"])
def test_a_constant_that_is_stored_in_workgroup_memory(read):
    made = hlsl_of(f"""
        struct State {{ vec4 a; mat2 m; vec2 v[2]; }};
        layout(binding = 0) buffer B {{ float v[4]; }} b;
        shared State tile;
        void main() {{
            tile = State(vec4(5, 6, 7, 8), mat2(4, 5, 6, 7), vec2[2](vec2(1), vec2(5, 6)));
            int i = int(b.v[1]);
            b.v[0] = {read};
        }}""")
    assert run_dxil(made, {"b": NUMBERS})["b"][:4] == struct.pack("<f", 6)


def test_the_zero_of_a_vector_that_nothing_writes():
    made = hlsl("""
        @group(0) @binding(0) var<storage, read_write> b: vec4f;
        var<workgroup> tile: vec4f;
        @compute @workgroup_size(1) fn main() { b.x = tile[u32(b.y)] + 6; }""")
    assert run_dxil(made, {"b": NUMBERS})["b"][:4] == struct.pack("<f", 6)


@pytest.mark.parametrize(
    "store",
    [
        "tile = first;",
        "State own = first; tile = own;",
        "tile = made();",
        "tile.v = first.v;",
        "fill(first);",
        "for (tile = first; b.v[3] > 9;) b.v[3] = 0;",
    ],
)
def test_a_constant_that_fills_a_workgroup_array(store):
    made = hlsl_of(f"""
        struct State {{ vec4 v[2]; }};
        const State first = State(vec4[2](vec4(5), vec4(6)));
        layout(binding = 0) buffer B {{ float v[4]; }} b;
        shared State tile;
        State made() {{ return first; }}
        void fill(State given) {{ tile = given; }}
        void main() {{ {store} b.v[0] = tile.v[int(b.v[1])].z; }}""")
    assert run_dxil(made, {"b": NUMBERS})["b"][:4] == struct.pack("<f", 6)


@pytest.mark.parametrize("store", ["", "tile = State();", "tile.v = array<vec4f, 2>();"])
def test_the_zeros_of_a_workgroup_array(store):
    made = hlsl(f"""
        struct State {{ v: array<vec4f, 2> }}
        @group(0) @binding(0) var<storage, read_write> b: vec4f;
        var<workgroup> tile: State;
        @compute @workgroup_size(1) fn main() {{ {store} b.x = tile.v[u32(b.y)].z + 6; }}""")
    assert run_dxil(made, {"b": NUMBERS})["b"][:4] == struct.pack("<f", 6)

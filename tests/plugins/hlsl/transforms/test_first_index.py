import pytest

from gpu import draw
from hlsl import hlsl, places
from transforming import assert_transforms
from wide_hlsl import agrees, back_in_glsl, hlsl_of

SOURCE = """
    @vertex fn main(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32)
        -> @builtin(position) vec4f { return vec4f(f32(v + i)); }"""


def test_both_indices_get_their_first():
    expected = """
        fn main(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32) -> @builtin(position) vec4<f32> {
          let result = main_body(v + first_index.vertex, i + first_index.instance)
          return result
        }"""  # noqa: E501
    assert_transforms(["wrap_entry_point", "first_index"], SOURCE, expected, function="main")


def test_the_cbuffer_is_reflected_where_the_option_puts_it():
    assert hlsl(SOURCE, first_index={"space": 3, "register": 7}).reflection["hidden"] == [
        {
            "name": "first_index",
            "kind": "uniform_buffer",
            "access": "read",
            "size": 8,
            "target": {"class": "b", "register": 7, "space": 3},
        }
    ]


def test_there_is_no_cbuffer_where_none_is_needed():
    assert places(hlsl(SOURCE, vulkan=True)) == {}
    assert places(hlsl("@vertex fn main() -> @builtin(position) vec4f { return vec4f(); }")) == {}


@pytest.mark.parametrize("format", ["hlsl", "spirv"])
def test_a_draw_counts_from_its_first_vertex_and_instance(format):
    source = """
        struct Out { @builtin(position) p: vec4f, @location(0) @interpolate(flat) n: vec2u }
        @vertex fn vs(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32) -> Out {
            return Out(vec4f(f32(v & 2) * 2 - 1, f32(v & 1) * 4 - 1, 0, 1), vec2u(v, i));
        }
        @fragment fn fs(v: Out) -> @location(0) vec2u { return v.n; }"""
    keys = "size = [1, 1]\ndraw = { count = 3, first_vertex = 8, first_instance = 5 }"
    assert draw(source, keys, format)["color"][0, 0].tolist() == [8, 5]


DRAW = """layout(location = 0) out ivec4 values;
    void main() {
        values = ivec4(gl_BaseVertex, gl_BaseInstance, gl_DrawID, gl_VertexIndex - gl_BaseVertex);
    }"""


def test_draw_parameters_come_from_hidden_cbuffers():
    assert places(hlsl_of(DRAW, "vert")) == {
        "first_index": "b1002 space0",
        "draw_index": "b1003 space0",
    }
    moved = hlsl_of(DRAW, "vert", draw_index={"space": 2, "register": 1})
    assert places(moved)["draw_index"] == "b1 space2"
    assert len(set(places(hlsl_of(DRAW, "vert", binding_preset="sdl3")).values())) == 2


def test_draw_parameters_are_vulkans_own():
    made = hlsl_of(DRAW, "vert", vulkan=True)
    code = back_in_glsl(made)
    assert places(made) == {}
    assert all(name in code for name in ("gl_BaseVertex", "gl_BaseInstance", "gl_DrawID"))


def test_draw_parameters_in_a_draw():
    source = """layout(binding = 0) buffer Data { ivec4 seen[3]; } data;
        void main() {
            int i = gl_VertexIndex - gl_BaseVertex;
            data.seen[i] = ivec4(gl_BaseVertex, gl_BaseInstance, gl_DrawID, gl_InstanceIndex);
            gl_Position = vec4(0, 0, 0, 1);
        }"""
    keys = """draw = { first_vertex = 6, first_instance = 4 }
        expect.data.seen = [[6, 4, 0, 4], [6, 4, 0, 4], [6, 4, 0, 4]]"""
    agrees(source, keys, "vert")

import re
import struct

import pytest

from dxc import compile_translation
from gpu import draw
from hlsl import hlsl, refusal
from transforming import assert_transforms
from wide_hlsl import hlsl_of, listing_of

STEPS = ["wrap_entry_point", "entry_point_io"]

MEMBERS = {
    "uv": "@location(0) uv: vec2f",
    "id": "@location(1) @interpolate(flat) id: u32",
    "fog": "@location(2) @interpolate(linear, centroid) fog: f32",
    "half": "@location(4) half: vec3h",
    "cell": "@location(7) @interpolate(flat) cell: vec2i",
    "position": "@builtin(position) position: vec4f",
}
VERTEX = f"""
    enable f16, clip_distances;
    struct Out {{
        @builtin(clip_distances) clip: array<f32, 5>, {", ".join(reversed(MEMBERS.values()))}
    }}
    @vertex fn vs(@builtin(vertex_index) n: u32) -> Out {{
        let position = vec4f(f32(n & 2) * 2 - 1, f32(n & 1) * 4 - 1, 0, 1);
        return Out(array(1, 1, 1, 1, 1), position, vec2i(-7, 3), vec3h(0.5), 2, 5, vec2f(8, 9));
    }}"""


def signature(translation, part, uses=None):
    """A DXIL container's ISG1 or OSG1: (register, mask, component type) by (semantic, index).

    `uses` gets the components that an input always reads, or that an output never writes.
    """
    container = compile_translation(translation)
    (count,) = struct.unpack_from("<I", container, 28)
    offsets = struct.unpack_from(f"<{count}I", container, 32)
    data = next(container[at + 8 :] for at in offsets if container[at : at + 4] == part)
    count, first = struct.unpack_from("<II", data)
    elements = {}
    for at in range(first, first + 32 * count, 32):
        _, name, index, _, type, register, mask, use = struct.unpack_from("<6IBB", data, at)
        key = data[name:].partition(b"\0")[0].decode(), index
        elements[key] = (register, mask, type)
        if uses is not None:
            uses[key] = use
    return elements


def test_a_vertex_shader_declares_each_register():
    source = """
        struct Out { @location(1) @interpolate(flat) id: u32, @builtin(position) p: vec4f }
        @vertex fn main(@location(3) b: u32, @location(0) a: vec4f) -> Out { return Out(b, a); }"""
    expected = """
        struct Out { @location(1) @interpolation(flat) id: u32, @builtin(position) p: vec4<f32> }
        struct main_inputs { @location(0) a: vec4<f32>, @location(3) b: u32 }
        struct main_outputs { @builtin(position) p: vec4<f32>, @location(0) unused0: vec4<f32>, @location(1) @interpolation(flat) id: vec4<f32> }

        fn main_body(b: u32, a: vec4<f32>) -> Out {
          return Out(b, a)
        }

        @vertex
        fn main(inputs: main_inputs) -> main_outputs {
          let result = main_body(inputs.b, inputs.a)
          var outputs: main_outputs
          outputs.p = result.p
          $assignment(load(outputs.id).x, bitcast<f32>(result.id))
          return outputs
        }"""  # noqa: E501
    assert_transforms(STEPS, source, expected)


@pytest.mark.parametrize(
    "parameters",
    [
        *MEMBERS.values(),
        ", ".join(MEMBERS.values()),
        ", ".join(MEMBERS[name] for name in ("cell", "position", "uv")),
        "@builtin(front_facing) f: bool, @builtin(sample_index) s: u32, " + MEMBERS["fog"],
        MEMBERS["id"] + ", @builtin(primitive_index) p: u32, @builtin(sample_mask) m: u32",
    ],
)
def test_stages_that_are_compiled_apart_link(parameters):
    written = signature(hlsl(VERTEX), b"OSG1")
    fragment = hlsl(f"enable f16, primitive_index; @fragment fn fs({parameters}) {{}}")
    made_by_the_rasterizer = {"SV_IsFrontFace", "SV_SampleIndex", "SV_PrimitiveID", "SV_Coverage"}
    read = signature(fragment, b"ISG1")
    fed = {key: value for key, value in read.items() if key[0] not in made_by_the_rasterizer}
    assert fed
    assert fed.items() <= written.items()


def test_no_component_is_read_that_is_never_written():
    parameters = ", ".join(MEMBERS[name] for name in ("cell", "half", "uv"))
    fragment = f"""enable f16; @fragment fn fs({parameters}) -> @location(0) vec4f {{
        return vec4f(vec2f(cell), uv) + vec4f(vec3f(half), 1);
    }}"""
    unwritten, read = {}, {}
    signature(hlsl(VERTEX), b"OSG1", unwritten)
    signature(hlsl(fragment), b"ISG1", read)
    assert (read["TEXCOORD", 4], unwritten["TEXCOORD", 4]) == (0b0111, 0b1000)
    assert not any(mask & unwritten[key] for key, mask in read.items())


def test_a_layer_and_a_viewport_link_in_any_order_and_a_warning_says_when():
    vertex = "void main() { gl_ViewportIndex = 2; gl_Layer = 1; }"
    written = signature(hlsl_of(vertex, "vert", "ARB_shader_viewport_layer_array"), b"OSG1")
    source = "layout(location = 0) out int c; void main() { c = gl_Layer - gl_ViewportIndex; }"
    fragment = hlsl_of(source, "frag")
    assert signature(fragment, b"ISG1") == written
    assert "`layer` links only if" in fragment.warnings[0].message


@pytest.mark.parametrize("format", ["hlsl", "spirv"])
def test_values_arrive_with_their_types(format):
    parameters = ", ".join(MEMBERS[name] for name in ("cell", "half", "id"))
    source = f"""{VERTEX}
        @fragment fn fs({parameters}) -> @location(0) vec4i {{
            return vec4i(cell, i32(id), i32(half.z * 8));
        }}"""
    assert draw(source, "size = [1, 1]", format)["color"][0, 0].tolist() == [-7, 3, 5, 4]


def test_semantics_and_qualifiers():
    code = hlsl("""
        enable dual_source_blending;
        struct Out {
            @builtin(sample_mask) mask: u32,
            @location(0) @blend_src(1) factor: vec4f,
            @location(0) @blend_src(0) color: vec4f,
            @builtin(frag_depth) depth: f32,
        }
        @fragment fn main(
            @location(0) @interpolate(perspective, sample) a: f32,
            @location(1) @interpolate(linear, centroid) b: f32,
            @location(2) @interpolate(flat, either) c: i32,
            @builtin(position) @invariant p: vec4f,
        ) -> Out { return Out(); }""").code
    for line in [
        "precise float4 p : SV_Position;",
        "sample float4 a : TEXCOORD0;",
        "noperspective centroid float4 b : TEXCOORD1;",
        "nointerpolation float4 c : TEXCOORD2;",
        "float4 color : SV_Target0;",
        "float4 factor : SV_Target1;",
        "uint mask : SV_Coverage;",
        "float depth : SV_Depth;",
    ]:
        assert f"    {line}\n" in code


def test_vulkan_keeps_locations_and_types():
    code = hlsl(VERTEX, vulkan=True).code
    assert "[[vk::location(7)]] nointerpolation int2 cell : TEXCOORD7;" in code
    assert "unused" not in code


@pytest.mark.parametrize(
    ("parameter", "semantic"),
    [
        ("", "SV_DepthGreaterEqual;"),
        ("@location(0) a: f32", "SV_DepthGreaterEqual;"),
        ("@builtin(position) p: vec4f", "SV_Depth;"),
    ],
)
def test_a_depth_promise_is_kept_unless_it_would_move_the_position(parameter, semantic):
    source = f"@fragment fn main({parameter}) -> @builtin(frag_depth, greater) f32 {{ return 1; }}"
    assert semantic in hlsl(source).code


def test_the_last_location_that_d3d12_has_works_and_the_next_is_refused():
    source = "@fragment fn main(@location({}) a: f32) {{}}"
    hlsl(source.format(30))
    assert "not for location 31" in refusal(source.format(31)).message
    hlsl(source.format(31), vulkan=True)
    targets = "@fragment fn main() -> @location(8) f32 { return 1; }"
    assert "8 render targets" in refusal(targets).message


@pytest.mark.parametrize("optimization", [0, 3])
def test_only_a_values_own_components_are_written(optimization):
    made = hlsl("""
        struct Out { @builtin(position) p: vec4f, @location(1) uv: vec2f }
        @vertex fn main(@location(0) p: vec4f) -> Out { return Out(p, p.zw); }""")
    listing = listing_of(made, optimization=optimization)
    # The signature's element, its row, and the component.
    written = re.findall(r"storeOutput\S+\(i32 5, i32 (\d), i32 0, i8 (\d)", listing)
    assert sorted(map("".join, written)) == ["00", "01", "02", "03", "20", "21"]


def test_a_16_bit_integer_crosses_in_32_bits():
    source = """layout(location = 0) flat in i16vec2 given;
        layout(location = 0) out i16vec2 made;
        void main() { made = given - 7s; }"""
    needs = "EXT_shader_explicit_arithmetic_types"
    assert "int2 made : SV_Target0;" in hlsl_of(source, "frag", needs).code
    assert "(int16_t2)asint(inputs.given_in.xy)" in hlsl_of(source, "frag", needs).code
    vertex = hlsl_of(source.replace("flat in", "in"), "vert", needs)
    assert "asfloat((int2)result.made)" in vertex.code

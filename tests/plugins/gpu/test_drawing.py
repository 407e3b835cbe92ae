"""Each runner draws as WebGPU says. The expected values follow from its rules, not from a run."""

import pytest

from gpu import check_everywhere

FORMATS = ("hlsl", "spirv")
COLOURED = """
struct Corner { @builtin(position) position: vec4f, @location(2) tint: vec4f }
@vertex fn place(@location(3) position: vec3f, @location(1) tint: vec4f) -> Corner {
    return Corner(vec4f(position, 1), tint);
}
@fragment fn shade(@location(2) tint: vec4f) -> @location(0) vec4f { return tint; }
"""
RED, GREEN, BLANK = [1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 0, 0]


def cover(z=0.5):
    return [[-1, -1, z], [3, -1, z], [-1, 3, z]]


def coloured(positions, tints, **keys):
    return {"size": [2, 2], "vertices": {"position": positions, "tint": tints}, **keys}


def test_a_lone_fragment_shader_sees_positions_and_coordinates_from_the_top_left():
    source = """@fragment fn main(@builtin(position) at: vec4f, @location(1) uv: vec2f)
        -> @location(0) vec4f { return vec4f(at.xy, uv); }"""
    check_everywhere(
        source,
        """size = [2, 2]
        expect.color = [
            [[0.5, 0.5, 0.25, 0.25], [1.5, 0.5, 0.75, 0.25]],
            [[0.5, 1.5, 0.25, 0.75], [1.5, 1.5, 0.75, 0.75]],
        ]""",
    )


def test_a_lone_fragment_shader_takes_constant_inputs():
    source = """enable f16;
        @fragment fn main(@location(0) @interpolate(flat) id: vec2i, @location(4) scale: f16)
        -> @location(0) vec2i { return id * i32(scale + 0.5); }"""
    check_everywhere(source, "varyings = { id = [-3, 4], scale = 2 }\nexpect.color = [-6, 8]")


@pytest.mark.parametrize("format", FORMATS)
def test_y_points_up(format):
    top_left = [[-1, 0, 0], [0, 0, 0], [-1, 1, 0], [0, 1, 0]]
    keys = coloured(top_left, [RED] * 4, draw={"topology": "triangle-strip"})
    expect = {"color": [[RED, BLANK], [BLANK, BLANK]]}
    check_everywhere(COLOURED, keys | {"expect": expect}, format=format)


@pytest.mark.parametrize(
    ("cull", "front_face", "expected"),
    [("back", "ccw", RED), ("front", "ccw", BLANK), ("back", "cw", BLANK), ("front", "cw", RED)],
)
def test_culling(cull, front_face, expected):
    draw = {"cull": cull, "front_face": front_face}
    check_everywhere(COLOURED, coloured(cover(), [RED] * 3, draw=draw, expect={"color": expected}))


@pytest.mark.parametrize(
    ("depth", "color", "left"),
    [
        ("less", RED, 0.25),
        ({"compare": "greater", "clear": 0}, GREEN, 0.75),
        ({"write": False}, GREEN, 1),
        ({"format": "depth16unorm"}, RED, 0.25),
    ],
)
def test_depth(depth, color, left):
    keys = coloured(cover(0.25) + cover(0.75), [RED] * 3 + [GREEN] * 3, depth=depth)
    check_everywhere(COLOURED, keys | {"expect": {"color": color, "depth": left}})


def test_depth_can_start_from_given_values():
    keys = coloured(cover(0.5), [RED] * 3, depth="less", inputs={"depth": [[0.25, 1], [1, 0]]})
    expect = {"color": [[BLANK, RED], [RED, BLANK]], "depth": [[0.25, 0.5], [0.5, 0]]}
    check_everywhere(COLOURED, keys | {"expect": expect})


def test_a_lone_vertex_shader_writes_depth():
    keys = coloured(cover(0.375), [RED] * 3, vertex="place", expect={"depth": 0.375})
    check_everywhere(COLOURED, keys)


@pytest.mark.parametrize(
    ("blend", "expected"),
    [
        ("alpha", [0.25, 0.75, 0, 1]),
        ("premultiplied", [1, 0.75, 0, 1]),
        ("add", [1, 1, 0, 1.25]),
        ({"src": "constant", "dst": "one", "operation": "reverse-subtract"}, [-0.5, 1, 0, 0.875]),
        ({"operation": "max", "alpha": {"operation": "min"}}, [1, 1, 0, 0.25]),
    ],
)
def test_blending(blend, expected):
    keys = coloured(
        cover(),
        [[1, 0, 0, 0.25]] * 3,
        targets={"color": {"clear": GREEN, "blend": blend}},
        draw={"blend_constant": [0.5] * 4},
    )
    check_everywhere(COLOURED, keys | {"expect": {"color": expected}})


@pytest.mark.parametrize("format", FORMATS)
def test_dual_source_blending(format):
    source = """enable dual_source_blending;
        struct Both {
            @location(0) @blend_src(1) weight: vec4f,
            @location(0) @blend_src(0) color: vec4f,
        }
        @fragment fn main() -> Both { return Both(vec4f(0.5, 0.25, 1, 0), vec4f(1)); }"""
    keys = 'targets.color.blend = { src = "src1" }\nexpect.color = [0.5, 0.25, 1, 0]'
    check_everywhere(source, keys, format=format)


def test_several_targets_of_several_formats_with_a_gap():
    source = """
        struct Out { @location(3) id: vec2u, @location(0) lit: vec4f, @location(1) debt: i32 }
        @fragment fn main() -> Out {
            return Out(vec2u(7, 4000000000), vec4f(0.2, 0.4, 0.6, 2), -5);
        }"""
    check_everywhere(
        source,
        """targets = { lit = "bgra8unorm", debt = "r8sint" }
        expect = { id = [7, 4000000000], lit = [0.2, 0.4, 0.6, 1], debt = -5 }""",
    )


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("indexed", [False, True])
def test_first_vertex_and_first_instance_reach_both_the_indices_and_the_data(format, indexed):
    source = """
        struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat) seen: vec4u }
        @vertex fn place(
            @builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32,
            @location(0) own: u32, @location(1) each: u32,
        ) -> Corner {
            let at = vec2f(f32(vertex) - 2.5, 5.5 - f32(instance));
            return Corner(vec4f(at, 0, 1), vec4u(vertex, instance, own, each));
        }
        @fragment fn shade(corner: Corner) -> @location(0) vec4u { return corner.seen; }
    """
    keys = {
        "size": [2, 2],
        "vertices": {"own": [10, 11, 12, 13]},
        "instances": {"each": [20, 21, 22, 23, 24, 25, 26]},
        "draw": {"topology": "point-list", "first_vertex": 2, "first_instance": 5},
        "expect": {"color": [[[2, 5, 12, 25], [3, 5, 13, 25]], [[2, 6, 12, 26], [3, 6, 13, 26]]]},
    }
    check_everywhere(source, keys | ({"indices": [1, 0]} if indexed else {}), format=format)


def test_vertex_data_may_have_a_narrow_format():
    tints = {"format": "unorm8x2", "values": [[0.2, 0.6]] * 3}
    check_everywhere(COLOURED, coloured(cover(), tints, expect={"color": [0.2, 0.6, 0, 1]}))


def test_samples_are_resolved_and_can_be_loaded_by_a_later_pass():
    source = f"""{COLOURED}
        @group(0) @binding(0) var drawn: texture_multisampled_2d<f32>;
        @group(0) @binding(1) var<storage, read_write> reds: array<f32, 4>;
        @compute @workgroup_size(4) fn look(@builtin(local_invocation_index) i: u32) {{
            reds[i] = textureLoad(drawn, vec2(0), i).r;
        }}"""
    left_half = [[-3, 0, 0], [0, -3, 0], [0, 3, 0]]
    first = coloured(
        left_half, [RED] * 3, vertex="place", fragment="shade", samples=4, depth="less"
    )
    passes = [first | {"size": [1, 1]}, {"entry_point": "look", "bind": {"drawn": "color.samples"}}]
    # The standard pattern has samples 0 and 2 left of a pixel's centre.
    expect = {"color": [0.5, 0, 0, 0.5], "reds": [1, 0, 1, 0]}
    check_everywhere(source, {"pass": passes, "expect": expect})


def test_a_compute_pass_can_make_the_vertices():
    source = f"""{COLOURED}
        struct Particle {{ age: f32, position: vec3f }}
        @group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
        @compute @workgroup_size(3) fn grow(@builtin(local_invocation_index) i: u32) {{
            particles[i].position *= 2;
        }}"""
    small = [{"position": [each / 8 for each in corner]} for corner in cover()]
    made = {"buffer": "particles", "member": "position"}
    drawing = coloured(made, [GREEN] * 3, vertex="place", fragment="shade")
    passes = [{"entry_point": "grow", "repeat": 3}, drawing]
    keys = {"pass": passes, "inputs": {"particles": small}, "expect": {"color": GREEN}}
    check_everywhere(source, keys)


def test_a_later_draw_keeps_the_colour_and_depth_of_an_earlier_one():
    left = [[-3, 0, 0.25], [0, -9, 0.25], [0, 9, 0.25]]
    passes = [coloured(left, [RED] * 3), coloured(cover(0.5), [GREEN] * 3)]
    keys = {"depth": "less", "pass": passes, "expect": {"color": [[RED, GREEN]] * 2}}
    check_everywhere(COLOURED, keys)


@pytest.mark.parametrize("format", FORMATS)
def test_both_stages_share_bindings_and_immediate_data(format):
    source = """
        @group(1) @binding(2) var<uniform> base: f32;
        var<immediate> steps: vec2f;
        struct Corner { @builtin(position) at: vec4f, @location(0) sum: f32 }
        @vertex fn place(@location(0) at: vec3f) -> Corner {
            return Corner(vec4f(at, 1), base + steps.x);
        }
        @fragment fn shade(corner: Corner) -> @location(0) vec2f {
            return vec2f(corner.sum, base + steps.y);
        }
    """
    keys = {"vertices": {"at": cover()}, "inputs": {"base": 10, "steps": [1, 2]}}
    check_everywhere(source, keys | {"expect": {"color": [11, 12]}}, format=format, unable=["dawn"])


def test_a_fragment_shader_may_write_only_to_a_buffer():
    source = """@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
        @fragment fn main() { atomicAdd(&count, 1); }"""
    check_everywhere(source, "size = [5, 3]\nexpect.count = 15")


@pytest.mark.parametrize("format", FORMATS)
def test_pixel_local_storage_sees_overlapping_triangles_in_order(format):
    source = """enable chromium_experimental_pixel_local;
        struct Tile { digits: u32, debt: i32, half: f32 }
        var<pixel_local> tile: Tile;
        struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat) digit: u32 }
        @vertex fn place(@location(0) at: vec3f, @builtin(vertex_index) i: u32) -> Corner {
            return Corner(vec4f(at, 1), i / 3 + 1);
        }
        @fragment fn shade(corner: Corner) {
            tile.digits = tile.digits * 10 + corner.digit;
            tile.debt -= 2;
            tile.half /= 2;
        }"""
    left = [[-3, 0, 0], [0, -9, 0], [0, 9, 0]]
    keys = {
        "size": [2, 1],
        "vertices": {"at": cover() + left + cover()},
        "inputs": {"tile.half": {"fill": 8}},
        "expect": {"tile.digits": [123, 13], "tile.debt": [-6, -4], "tile.half": [1, 2]},
    }
    check_everywhere(source, keys, format=format, unable=["wgpu", "dawn"])


def test_a_vertex_shader_may_have_more_inputs_than_there_are_vertex_buffers():
    inputs = "".join(f"@location({n}) a{n}: f32, " for n in range(1, 12))
    source = f"""struct Out {{ @builtin(position) at: vec4f, @location(0) sum: f32 }}
        @vertex fn vs(@location(0) at: vec2f, {inputs}) -> Out {{
            return Out(vec4f(at, 0, 1), {" + ".join(f"a{n} * {n}" for n in range(1, 12))});
        }}
        @fragment fn fs(@location(0) sum: f32) -> @location(0) f32 {{ return sum; }}"""
    vertices = {"at": [[-1, -1], [3, -1], [-1, 3]], **{f"a{n}": [n] * 3 for n in range(1, 11)}}
    check_everywhere(
        source, {"vertices": vertices, "instances": {"a11": [11]}, "expect": {"color": 506}}
    )

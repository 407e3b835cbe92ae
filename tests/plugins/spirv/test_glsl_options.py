"""The GLSL back end's options, on the input that some of them exist for."""

import pytest

from dxc import compile_hlsl
from glslang import try_translation
from shaderbuild import translate
from spirv import compiled, error_of, kernel, to_glsl
from spirv_sources import SOURCES

VERTEX = """layout(location = 0) in vec4 at;
    layout(location = 0) out Surface { vec2 uv; vec3 normal; } surface;
    layout(location = 2) out float fog;
    layout(binding = 0) uniform Scene { layout(row_major) mat4 view; vec4 grid[2][3]; } scene;
    layout(push_constant) uniform Push { vec4 shift; } push;
    void main() {
        vec4 unset; gl_Position = scene.view * at + push.shift + scene.grid[1][gl_InstanceIndex];
        surface.uv = unset.xy; surface.normal = at.xyz; fog = 0.1; gl_PointSize = 2.0;
    }"""
FRAGMENT = """#version 310 es
    precision mediump float;
    layout(binding = 0, input_attachment_index = 1) uniform mediump subpassInput last;
    layout(location = 0) in vec4 tint;
    layout(location = 0) out vec4 color;
    void main() { color = subpassLoad(last) * tint; }"""
IMAGE = """layout(binding = 0, r32f) uniform image2D only_written;
    void main() { imageStore(only_written, ivec2(0), vec4(1)); }"""
FETCH = {"version": 310, "subpass_colors": [{"index": 1, "location": 0}]}


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"separate_shader_objects": True}, "out gl_PerVertex {\n    vec4 gl_Position;\n    float"),
        ({"flatten_io_blocks": True}, "out vec3 surface_normal;"),
        ({"flatten_arrays": True}, "vec4 grid[6];"),
        ({"mask_outputs": [{"location": 2}]}, "\nfloat fog;"),
        ({"mask_outputs": [{"builtin": "point_size"}]}, "\nfloat point_size;"),
        ({"immediates": "uniform_buffer"}, "uniform push_block {"),
        ({"plain_uniforms": True}, "uniform Scene scene;"),
        ({"flatten_blocks": ["Scene"]}, "uniform vec4 scene[10];"),
        ({"row_major_wrapper": True}, "row_major"),
        ({"remap_depth": True}, "gl_Position.z ="),
        ({"flip_y": True}, "gl_Position.y = -gl_Position.y;"),
        ({"base_instance": False}, "grid[1][gl_InstanceID]"),
        ({"multiview": 2}, "layout(num_views = 2) in;"),
        ({"zero_variables": True}, "vec4 unset = vec4(0.0);"),
        ({"float_format": "bits"}, "uintBitsToFloat(0x3dcccccdu)"),
        ({"temporaries": True}, "    vec4 "),
    ],
)
def test_on_a_vertex_shader(options, text):
    binary = compiled(VERTEX, "vert")
    code = to_glsl(binary, version=450, **options).code
    assert text in code and code != to_glsl(binary, version=450).code, code


def test_relaxed_precision_is_mediump():
    code = to_glsl(compiled(FRAGMENT, "frag"), version=310).code
    assert "in mediump vec4 tint;" in code and "precision highp float;" in code


def test_relaxed_precision_on_desktop_vulkan_draws_no_warning():
    made = to_glsl(compiled(FRAGMENT, "frag"))
    assert "mediump vec4 tint;" in made.code and not try_translation(made).messages


def test_an_operation_at_full_precision_does_not_take_that_of_its_operands():
    types = "%P = OpTypePointer Private %float\n%low = OpVariable %P Private"
    code = """%x = OpLoad %float %low
        %square = OpFMul %float %x %x
        %word = OpBitcast %uint %square
        OpStore %p0 %word
        OpReturn"""
    binary = kernel(code, types, 'OpName %low "low"\nOpDecorate %low RelaxedPrecision')
    code = to_glsl(binary, version=310).code
    assert "mediump float low;" in code and "    float full = low;" in code and "full * low" in code


def test_a_subpass_input_by_framebuffer_fetch():
    binary = compiled(FRAGMENT, "frag")
    assert "inout mediump vec4 color;" in to_glsl(binary, validated=False, **FETCH).code
    assert "texelFetch(last, " in to_glsl(binary, version=310).code


def test_deduced_access():
    binary = compiled(IMAGE)
    assert "writeonly" in to_glsl(binary).code
    assert "writeonly" not in to_glsl(binary, deduce_image_access=False).code


def test_relaxed_nan():
    code = """%w = OpLoad %uint %p0
        %x = OpBitcast %float %w
        %y = OpExtInst %float %std NMin %x %x
        %z = OpFOrdNotEqual %bool %x %y
        %r = OpSelect %uint %z %2u %3u
        OpStore %p0 %r
        OpReturn"""
    assert to_glsl(kernel(code)).code.count("return ") == 2
    assert " != min(" in to_glsl(kernel(code), relax_nan=True).code


@pytest.mark.parametrize(
    ("name", "version", "vulkan"),
    [
        ("flow", 450, False),
        ("geometry", 450, False),
        ("vertex", 450, True),
        ("mesh", 450, True),
        ("references", 450, True),
        ("closest_hit", 460, True),
        ("ray_query", 460, True),
    ],
)
def test_with_no_options_the_dialect_is_one_that_can_say_it(name, version, vulkan):
    stage, source = SOURCES[name]
    (made,) = translate(compiled(source, stage, target="vulkan1.2"), "glsl")
    assert made.reflection["requirements"] == {"version": version, "es": False, "vulkan": vulkan}
    assert try_translation(made).binary
    assert any("`vulkan = true`" in each.message for each in made.warnings) == vulkan


@pytest.mark.parametrize(
    "options", [{"vulkan": False}, {"version": 460}, {"es": False}, {"plain_uniforms": True}]
)
def test_a_dialect_that_options_choose_is_binding(options):
    binary = compiled(SOURCES["mesh"][1], "mesh", target="vulkan1.2")
    assert "has no task and mesh shaders" in error_of(binary, "glsl", **options)


def test_each_index_of_a_texture_is_passed_on():
    source = """layout(binding = 0) uniform sampler2D grid[2][2];
        layout(location = 0) out vec4 color;
        vec4 at(sampler2D one) { return texture(one, vec2(0)); }
        void main() { color = at(grid[0][1]) + at(grid[1][1]); }"""
    code = to_glsl(compiled(source, "frag")).code
    assert "texture(grid[0][1]," in code and "texture(grid[1][1]," in code


def test_structs_between_stages_are_flattened_only_where_the_locations_stay():
    nested = """struct S { vec4 a; float f[2]; }; layout(location = 0) out S s;
        void main() { s.f[1] = 1.0; }"""
    assert "location = 1) out float s_f[2]" in to_glsl(compiled(nested, "vert"), version=320).code
    array = "layout(location = 0) out B { vec4 a, b; } x[2]; void main() { x[1].b = vec4(1); }"
    assert "cannot be flattened" in error_of(
        compiled(array, "vert"), "glsl", flatten_io_blocks=True
    )


def test_barycentrics_keep_their_sampling():
    source = "float3 main(centroid float3 b : SV_Barycentrics) : SV_Target { return b; }"
    needs = {"shader_model": "6.1"}
    binary = compile_hlsl(source, stage="fragment", format="spirv", requirements=needs)
    assert "interpolateAtCentroid(gl_BaryCoordEXT)" in to_glsl(binary).code


def test_an_atomic_load_from_a_buffer_that_is_only_read():
    source = """#extension GL_KHR_memory_scope_semantics : require
        layout(binding = 0) readonly buffer Data { uint n; } data;
        shared uint seen;
        void main() { seen = atomicLoad(data.n, gl_ScopeDevice, 0, 0); }"""
    assert "seen = data.n;" in to_glsl(compiled(source)).code


@pytest.mark.parametrize("vulkan", [False, True])
def test_es_has_no_64_bit_integers(vulkan):
    source = """#extension GL_ARB_gpu_shader_int64 : require
        shared uint64_t n; void main() { n++; }"""
    assert "no 64-bit integers" in error_of(compiled(source), "glsl", version=320, vulkan=vulkan)


def test_flattening_keeps_a_row_for_each_vertex():
    source = """layout(triangles) in; layout(points, max_vertices = 1) out;
        layout(location = 0) in float weights[3][2];
        void main() {
            float all[3][2] = weights;
            gl_Position.x = all[2][1] + weights[1][0] + gl_in[1].gl_ClipDistance[1]; EmitVertex();
        }"""
    code = to_glsl(compiled(source, "geom"), flatten_arrays=True).code
    assert "weights[3][2];" in code and "[6]" in code


def test_older_versions_get_extensions_and_no_later_words():
    source = """layout(binding = 0) readonly buffer Data { int n; } data;
        layout(binding = 1) uniform sampler2D images[2];
        layout(location = 0) out vec4 color;
        void main() { color = texture(images[data.n], vec2(0)); }"""
    assert "readonly" not in to_glsl(compiled(source, "frag"), version=410).code
    assert "GL_EXT_gpu_shader5" in to_glsl(compiled(source, "frag"), version=310).code

"""Each option's effect, and what a wrong value gets."""

import re
from pathlib import Path

import pytest

from glsl_sources import bound, compute, edits, fragment, remake, vertex
from glslang import assert_holds, glsl, glsl_of_each, refusal, run_glsl
from shaderbuild import UsageError, ir, translate
from shaderbuild.pipeline.host import Host
from shaderbuild.pipeline.route import plan_route
from shaderbuild.pipeline.shader import Shader
from shaderbuild_glsl.writer.options import DESKTOP_VERSIONS, ES_VERSIONS, OPTIONS

VEC4 = ir.vector(ir.F32, 4)
PLAIN = fragment("return v;")
PAIR = """
struct Out { @builtin(position) at: vec4f, @location(2) uv: vec2f, @location(3) fog: f32 }
@vertex fn vs(@location(0) v: vec4f) -> Out { return Out(v, v.xy, v.z); }
"""
UNIFORMS = fragment(
    "return u.m * v + u.tints[1] * u.k;",
    "struct U { m: mat4x4f, k: f32, tints: array<vec4f, 2> }" + bound("<uniform> u: U"),
)


def test_each_option_is_in_the_table():
    text = (Path(__file__).parents[3] / "docs" / "glsl.md").read_text("utf-8")
    table = text.partition("## Options")[2].partition("\n## ")[0]
    assert re.findall(r"^\| `(\w+)`", table, re.MULTILINE) == [each.name for each in OPTIONS]


@pytest.mark.parametrize("version", DESKTOP_VERSIONS + ES_VERSIONS)
def test_every_version(version):
    suffix = " es" if version in ES_VERSIONS[1:] else ""
    for translation in glsl_of_each(PAIR + UNIFORMS, version=version):
        assert translation.code.startswith(f"#version {version}{suffix}\n")
        assert translation.function == "main"
        wanted = {"version": version, "es": version in ES_VERSIONS, "vulkan": False}
        assert translation.reflection["requirements"] == wanted


def test_default_versions():
    assert glsl(PLAIN).code.startswith("#version 450\n")
    assert glsl(PLAIN, es=True).code.startswith("#version 310 es\n")


@pytest.mark.parametrize("version", [150, 330, 310, 320, 450, 460])
def test_vulkan(version):
    source = fragment(
        "return v * u + p;", "@group(2) @binding(5) var<uniform> u: f32; var<immediate> p: f32;"
    )
    made = glsl(source, vulkan=True, version=version)
    assert_holds(made, "layout(std140, set = 2, binding = 5) uniform", "layout(push_constant)")
    assert made.reflection["bindings"][0]["target"] == {"set": 2, "binding": 5}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"version": 200}, "must be one of 100, 110"),
        ({"version": 450, "es": True}, "there is no GLSL ES 450; with es = true the versions are"),
        ({"version": 300, "es": False}, "there is no GLSL 300"),
        ({"version": 300, "vulkan": True}, "needs GLSL 150 or GLSL ES 310"),
        ({"vulkan": True, "plain_uniforms": True}, "'plain_uniforms' is for OpenGL"),
        ({"header": ["a\nb"]}, "one line"),
        ({"header": ["a\\"]}, "one line"),
        ({"extensions": ["GL_x : enable\n"]}, "a name such as"),
        ({"mask_outputs": [{"locaton": 1}]}, "did you mean 'location'"),
        ({"mask_outputs": [{"builtin": "postion"}]}, "did you mean 'position'"),
        ({"mask_outputs": [3]}, "must be a list of tables"),
        ({"bindings": [{"group": 0, "slot": 1}]}, "'bindings[0].binding' is missing"),
        ({"pixel_local_outputs": [{"name": "a", "format": "rgba9"}]}, "did you mean 'rgba8"),
        ({"float_format": "%s"}, "a format such as"),
        ({"multiview": -1}, "an integer from 0"),
        ({"max_loop_iterations": 0}, "1 or more"),
        ({"subgroup_extensions": []}, "one vendor at least"),
    ],
)
def test_wrong_values(options, cause):
    with pytest.raises(UsageError, match=re.escape(cause)):
        translate(PLAIN, "glsl", options=options)


def test_bindings():
    source = fragment("return a + b;", bound("<uniform> a: vec4f", "<uniform> b: vec4f"))
    moves = [{"name": "b", "slot": 0}, {"name": "a", "slot": 1}]
    assert_holds(glsl(source, bindings=moves), "binding = 1) uniform a_", "binding = 0) uniform b_")
    moves = [{"group": 0, "binding": 0, "set": 3, "slot": 7}]
    assert_holds(glsl(source, vulkan=True, bindings=moves), "set = 3, binding = 7) uniform a_")
    clash = refusal(source, vulkan=True, bindings=[{"name": "a", "slot": 1}])
    assert clash.message == "'a' and 'b' are both at set 0, binding 1"
    clash = refusal(source, bindings=[{"name": "a", "slot": 1}, {"name": "b", "slot": 1}])
    assert "two uniform buffers the slot 1" in clash.message


def test_separate_shader_objects():
    assert "gl_PerVertex" not in glsl(PAIR, version=330).code
    made = glsl(PAIR, version=330, separate_shader_objects=True)
    assert_holds(made, "out gl_PerVertex { vec4 gl_Position; };", "layout(location = 2) out vec2")
    assert made.reflection["extensions"] == ["GL_ARB_separate_shader_objects"]
    source = """enable clip_distances;
        struct O {
          @invariant @builtin(position) p: vec4f, @builtin(clip_distances) c: array<f32, 2>
        }
        @vertex fn vs() -> O { return O(); }"""
    block = "out gl_PerVertex { invariant vec4 gl_Position; float gl_ClipDistance[2]; };"
    assert_holds(glsl(source, separate_shader_objects=True), block)


def test_420pack():
    assert "binding" not in glsl(UNIFORMS, version=330).code
    made = glsl(UNIFORMS, version=330, use_420pack=True)
    assert_holds(made, "#extension GL_ARB_shading_language_420pack : require", "binding = 0")


def _block(space):
    members = [
        ir.Member("uv", ir.vector(ir.F32, 2), ir.Interface(location=1)),
        ir.Member("id", ir.I32, ir.Interface(location=2)),
    ]
    return remake("surface", space, ir.Struct("Surface", members), block=True)


BLOCK = vertex(
    "surface.uv = v.xy; surface.id = 2; return v;",
    "struct S { uv: vec2f, id: i32 } var<private> surface: S;",
)


def test_flatten_io_blocks():
    kept = glsl(BLOCK, edit=_block("output"))
    assert_holds(
        kept,
        "out Surface { layout(location = 1) vec2 uv; layout(location = 2) flat int id; } surface;",
    )
    flat = glsl(BLOCK, edit=_block("output"), flatten_io_blocks=True)
    assert_holds(flat, "layout(location = 1) out vec2 surface_uv;", "surface_id = 2;")
    assert_holds(glsl(BLOCK, edit=_block("output"), version=300), "flat out int varying_at_2;")


@pytest.mark.parametrize("table", ["array(PAIR)", "Holder(array(PAIR)).table"])
def test_a_constant_that_glslang_would_misfold_is_flattened(table):
    source = compute(
        f"var table = {table}; out[1] = i32(table[0][out[0]][1].x);",
        "struct Holder { table: array<array<mat2x2f, 2>, 1> }"
        "const PAIR = array(mat2x2f(), mat2x2f(1, 2, 3, 4));"
        + bound("<storage, read_write> out: vec2i"),
    )
    assert run_glsl(source, {"out": [1, 0]})["out"] == [1, 3]


def test_flatten_arrays():
    source = compute(
        "grid[out[0]][2] = 7; out[1] = grid[1][2];",
        "var<private> grid: array<array<i32, 3>, 2>;" + bound("<storage, read_write> out: vec2i"),
    )
    assert_holds(glsl(source), "int grid[2][3]")
    assert_holds(glsl(source, flatten_arrays=True), "int grid[6]", "= grid[5];")
    assert run_glsl(source, {"out": [1, 0]}, flatten_arrays=True)["out"] == [1, 7]


def test_mask_outputs():
    made = glsl(PAIR, mask_outputs=[{"location": 2}])
    assert "location = 2" not in made.code
    assert_holds(made, "layout(location = 3) out float")
    assert [each["name"] for each in made.reflection["outputs"]] == ["at", "fog"]
    assert "location = 2" in glsl(PAIR, mask_outputs=[{"location": 2, "component": 1}]).code
    assert "gl_Position" not in glsl(PAIR, mask_outputs=[{"builtin": "position"}]).code


def test_mask_a_component_or_a_block_member():
    source = vertex("a = v.x; b = v.y; return v;", "var<private> a: f32; var<private> b: f32;")
    packed = edits(
        remake("a", "output", io=ir.Interface(location=0)),
        remake("b", "output", io=ir.Interface(location=0, component=1)),
    )
    assert_holds(glsl(source, edit=packed), "layout(location = 0, component = 1) out float b;")
    made = glsl(source, edit=packed, mask_outputs=[{"location": 0, "component": 1}])
    assert_holds(made, "layout(location = 0) out float a; float b;")
    made = glsl(BLOCK, edit=_block("output"), mask_outputs=[{"location": 1}])
    assert_holds(made, "vec2 surface_uv; layout(location = 2) flat out int surface_id;")


def test_immediates():
    source = fragment("return v * p.k;", "struct P { k: f32, n: vec2i } var<immediate> p: P;")
    plain = glsl(source)
    assert_holds(plain, "uniform P p;")
    assert plain.reflection["hidden"][0]["target"]["uniforms"] == [
        {"name": "p.k", "offset": 0, "scalar": "f32", "columns": 1, "rows": 1},
        {"name": "p.n", "offset": 8, "scalar": "i32", "columns": 1, "rows": 2},
    ]
    block = glsl(source, immediates="uniform_buffer")
    assert_holds(block, "layout(std140, binding = 35) uniform p_block { float k; ivec2 n; } p;")
    (hidden,) = block.reflection["hidden"]
    assert (hidden["name"], hidden["size"]) == ("immediates", 16)
    assert hidden["target"] == {"name": "p_block", "slot": 35}


def test_immediates_of_other_widths_are_a_block():
    source = fragment("return v * f32(p);", "enable f16; var<immediate> p: f16;")
    assert_holds(glsl(source), "uniform p_block { float16_t p; };")
    assert_holds(glsl(source, immediates="plain_uniforms"), "uniform float16_t p;")


def test_immediates_in_a_uniform_buffer_keep_their_layout():
    source = compute(
        "out = p.m[1] * p.k;",
        "struct P { k: f32, m: mat2x2f } var<immediate> p: P;"
        + bound("<storage, read_write> out: vec2f"),
    )
    given = {"k": 2, "m": [[1, 2], [3, 4]]}
    assert run_glsl(source, immediates=given, options={"immediates": "uniform_buffer"}) == {
        "out": [6, 8]
    }


def test_plain_uniforms():
    made = glsl(UNIFORMS, plain_uniforms=True)
    assert_holds(made, "uniform U u;")
    m, k, tints = made.reflection["bindings"][0]["target"]["uniforms"]
    assert (m["name"], m["columns"], m["matrix_stride"], k["offset"]) == ("u.m", 4, 16, 64)
    assert (tints["name"], tints["offset"], tints["count"], tints["stride"]) == (
        "u.tints",
        80,
        2,
        16,
    )


@pytest.mark.parametrize("version", [100, 120, 450])
@pytest.mark.parametrize("name", ["u", "U"])
def test_flatten_blocks(version, name):
    made = glsl(UNIFORMS, version=version, flatten_blocks=[name])
    assert_holds(made, "uniform vec4 u[7];", "mat4(u[0], u[1], u[2], u[3])", "u[6] * u[4].x")
    assert made.reflection["bindings"][0]["target"]["uniforms"][0]["count"] == 7


def test_a_flattened_block_of_mixed_types_is_words():
    source = fragment("return v * u.k * f32(u.n);", "struct U { k: f32, n: i32 }")
    source += bound("<uniform> u: U")
    assert_holds(glsl(source, flatten_blocks=["u"]), "uniform uvec4 u[1];", "int(u[0].y)")
    assert "unsigned integers" in refusal(source, version=100, flatten_blocks=["u"]).message


def test_row_major_wrapper():
    source = vertex("return u.m * v;", "struct U { m: mat4x4f }" + bound("<uniform> u: U"))
    struct = ir.Struct("U", [ir.Member("m", ir.matrix(ir.F32, 4, 4), row_major=True)])
    edit = remake("u", store=struct)
    assert_holds(glsl(source, edit=edit), "layout(row_major) mat4 m;", "return u.m * v;")
    assert_holds(glsl(source, edit=edit, row_major_wrapper=True), "load_row_major(u.m) * v")
    assert "load_row_major" not in glsl(source, row_major_wrapper=True).code


def test_remap_depth_and_flip_y():
    depth = "gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;"
    flip = "gl_Position.y = -gl_Position.y;"
    assert "gl_Position." not in glsl(PAIR).code
    assert_holds(glsl(PAIR, remap_depth=True), depth + " }")
    assert_holds(glsl(PAIR, flip_y=True), flip + " }")
    assert "gl_" not in glsl(PLAIN, remap_depth=True, flip_y=True).code


def test_base_instance():
    source = vertex("return vec4f(f32(i));", "", "@builtin(instance_index) i: u32")
    made = glsl(source, version=330)
    assert_holds(made, "uniform int first_instance;", "uint(gl_InstanceID + first_instance)")
    assert made.reflection["hidden"][0]["role"] == "first_instance"
    assert_holds(glsl(source, version=460), "gl_InstanceID + gl_BaseInstance")
    assert_holds(glsl(source, base_instance=False), "uint(gl_InstanceID)")
    assert_holds(glsl(source, vulkan=True), "uint(gl_InstanceIndex)")


def test_multiview():
    source = vertex("return v * f32(view);", "var<private> view: u32;")
    edit = remake("view", "input", io=ir.Interface(builtin="view_index"))
    made = glsl(source, edit=edit, version=300, multiview=2)
    assert_holds(made, "GL_OVR_multiview2", "layout(num_views = 2) in;", "float(gl_ViewID_OVR)")
    assert_holds(glsl(source, edit=edit, vulkan=True), "GL_EXT_multiview", "uint(gl_ViewIndex)")
    assert "needs the option 'multiview'" in refusal(source, edit=edit, vulkan=False).message


KEPT = compute(
    "tile[i] = start; out = tile[0] * scale;",
    """override size = 4u; @id(7) override scale: f32;
    var<workgroup> tile: array<f32, size + 1>; var<private> start = scale * 2;"""
    + bound("<storage, read_write> out: f32"),
    "@builtin(local_invocation_index) i: u32",
    "size",
)


@pytest.mark.parametrize("version", [310, 450])
def test_kept_overrides_are_macros_on_opengl(version):
    assert_holds(
        glsl(KEPT, version=version, keep_overrides=True),
        "#ifndef WGSL_SPEC_CONSTANT_0 #define WGSL_SPEC_CONSTANT_0 4u #endif",
        "#error WGSL_SPEC_CONSTANT_7 has no default",
        "local_size_x = WGSL_SPEC_CONSTANT_0,",
        "void main() { start = scale * 2.0;",
    )


def test_kept_overrides_are_specialisation_constants_on_vulkan():
    made = glsl(KEPT, vulkan=True, keep_overrides=True)
    assert_holds(made, "layout(constant_id = 0) const uint size = 4u;", "local_size_x_id = 0,")
    assert run_glsl(KEPT, keep_overrides=True, overrides={"scale": 3}) == {"out": 18}
    derived = KEPT.replace("scale: f32", "scale = f32(size)")
    error = refusal(derived, vulkan=True, keep_overrides=True)
    assert "the default of 'scale' depends on another override" in error.message


def test_precisions():
    assert_holds(glsl(PLAIN, es=True), "precision highp float; precision highp int;")
    made = glsl(PLAIN, es=True, float_precision="mediump", int_precision="lowp")
    assert_holds(made, "precision mediump float; precision lowp int;")
    assert "precision" not in glsl(PLAIN, float_precision="mediump").code


def test_zero_variables():
    def undefine(module):
        module.variables[0].initializer = None
        module.functions[0].body[0].value = None

    source = fragment("var a: f32; return v * a * b;", "var<private> b: f32;")
    assert_holds(glsl(source, edit=undefine), "float a;", "float b;")
    assert_holds(
        glsl(source, edit=undefine, zero_variables=True), "float a = 0.0;", "float b = 0.0;"
    )


def _pass_over_nans(module):
    class Rename(ir.Rewriter):
        def leave(self, node):
            if isinstance(node, ir.Builtin) and node.name in ("min", "max", "clamp"):
                return ir.builtin("nan" + node.name.title(), *node.arguments)
            return node

    Rename(module).run()


def test_relax_nan():
    source = compute(
        "let n = bitcast<f32>(nan); x = vec3(min(n, x.x), max(x.y, n), clamp(n, x.z, 9.0));",
        bound("<storage, read_write> x: vec3f", "<uniform> nan: u32"),
    )
    given = {"x": [1, 2, 3], "nan": 0x7FC00000}
    assert run_glsl(source, given, edit=_pass_over_nans)["x"] == [1, 2, 3]
    assert_holds(glsl(source, edit=_pass_over_nans), "nanMin_f32(n, x.x)")
    assert_holds(glsl(source, edit=_pass_over_nans, relax_nan=True), "vec3(min(n, x.x), max(")


def test_deduce_image_access():
    image = "texture_storage_2d<rgba8unorm, read_write>"
    source = compute(
        "textureStore(b, vec2(0), textureLoad(a, vec2(0)));", bound(f" a: {image}", f" b: {image}")
    )
    assert_holds(glsl(source, es=True), "readonly uniform highp image2D a", "writeonly uniform")
    assert "only" not in glsl(source, deduce_image_access=False).code
    assert "read and written" in refusal(source, es=True, deduce_image_access=False).message


def test_float_format():
    source = fragment("return v * 0.123456789 + 2;")
    assert_holds(glsl(source), "v * 0.12345679 + 2.0")
    assert_holds(glsl(source, float_format="%.3f"), "v * 0.123 + 2.000")
    assert_holds(glsl(source, float_format="%.3g"), "v * 0.123 + 2.0;")
    assert_holds(glsl(source, float_format="bits"), "+ uintBitsToFloat(0x40000000u)")


def test_a_plugin_replaces_the_float_formatter(tmp_path):
    path = tmp_path / "formatter.py"
    path.write_text(
        "from shaderbuild import hookimpl\n"
        "from shaderbuild.plugin import Transform\n"
        "def run(module, context):\n"
        "    context.notes['glsl_float_formatter'] = lambda value: f'{value:.1e}'\n"
        "@hookimpl\n"
        "def shaderbuild_transforms():\n"
        "    return [Transform('formatter', run, targets=['glsl'])]\n"
    )
    host = Host([path])
    shader = Shader.from_bytes(host, "a.wgsl", fragment("return v * 250;").encode())
    assert_holds(shader.translate(plan_route(host, "glsl"), "fs"), "v * 2.5e+02")


def test_temporaries():
    made = glsl(fragment("let a = v * v + v; return sin(a) * 2;"), temporaries=True)
    assert_holds(
        made, "vec4 t = v * v; vec4 a = t + v; vec4 t_1 = sin(a); vec4 t_2 = t_1 * 2.0; return t_2;"
    )


@pytest.mark.parametrize(("version", "directive"), [(450, "#line 5 0"), (120, "#line 4 0")])
def test_line_directives(version, directive):
    source = fragment("let a = v * v;\n\nreturn a;")
    assert "#line" not in glsl(source, version=version).code
    assert_holds(glsl(source, version=version, line_directives=True), directive + " return a;")


def test_header_and_extensions():
    made = glsl(PLAIN, header=["#define QUALITY 2"], extensions=["GL_ARB_gpu_shader5"] * 2)
    start = "#version 450\n#extension GL_ARB_gpu_shader5 : require\n#define QUALITY 2\n"
    assert made.code.startswith(start)
    assert made.reflection["extensions"] == ["GL_ARB_gpu_shader5"]


def test_show_partial_text():
    source = fragment("let before = i32(v.x);\nreturn vec4f(f32(before & 1));")
    assert refusal(source, version=100).notes == ()
    error = refusal(source, version=100, show_partial_text=True)
    assert (error.line, "bitwise operators" in error.message) == (4, True)
    assert "#version 100" in error.notes[0].message
    assert "int before =" in error.notes[0].message

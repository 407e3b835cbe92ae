"""Pixel-local storage and framebuffer fetch, whose extensions glslang does not know.

So each is also checked with plain declarations in the place of the extension's own.
"""

import re

import pytest

from glsl_sources import bound, fragment
from glslang import assert_holds, glsl, refusal, try_glsl
from shaderbuild import ir
from shaderbuild_glsl.writer.options import PIXEL_LOCAL_FORMATS


def unknown(source, **options):
    made = glsl(source, validated=False, **options)
    code = re.sub(r"#extension GL_EXT_shader_(pixel_local|framebuffer)\w+ : require", "", made.code)
    code = re.sub(r"__pixel_local\w*", "struct", code).replace(" inout ", " out ")
    code = re.sub(r"layout\(r\w+\) |noncoherent, |layout\(noncoherent\).*", "", code)
    compiled = try_glsl(code.replace("gl_LastFragData", "gl_FragData"), "fragment")
    assert compiled.binary and compiled.validated, (compiled.messages, code)
    return made


def tile(signature, body):
    return f"""enable chromium_experimental_pixel_local;
        struct Tile {{ a: u32, b: i32, c: f32 }}
        var<pixel_local> tile: Tile;
        @fragment fn fs() {signature} {{ {body} }}"""


def test_a_pixel_local_variable():
    made = unknown(tile("", "tile.b -= 1;"), version=300)
    assert_holds(
        made,
        """__pixel_localEXT tile_storage_block {
            layout(r32ui) uint a; layout(r32ui) uint b; layout(r32f) float c; } tile_storage;""",
        "tile.b = int(tile_storage.b);",
        "tile_storage.b = uint(tile.b);",
    )
    assert made.reflection["extensions"] == ["GL_EXT_shader_pixel_local_storage"]


def test_a_shader_with_a_colour_only_reads():
    colour = "-> @location(0) f32"
    assert "tile_storage.c =" not in unknown(tile(colour, "return tile.c;"), es=True).code
    error = refusal(tile(colour, "tile.a = 1; return 1;"), es=True)
    assert "lets no shader write both it and a colour" in error.message


@pytest.mark.parametrize("options", [{}, {"vulkan": True}])
def test_elsewhere_it_is_interlocked_textures(options):
    made = glsl(tile("", "tile.b -= 1;"), **options)
    assert_holds(made, "layout(pixel_interlock_ordered) in;", "endInvocationInterlockARB(); }")
    assert [each["member"] for each in made.reflection["hidden"]] == ["a", "b", "c"]


@pytest.mark.parametrize(("format", "shape"), PIXEL_LOCAL_FORMATS.items())
def test_remapping_in_each_format(format, shape):
    type = f"vec4<{shape[0]}>"
    source = f"""struct Out {{ @location(0) next: {type} }}
        @fragment fn fs(@location(0) @interpolate(flat) last: {type}) -> Out {{
          return Out(last);
        }}"""
    made = unknown(
        source,
        version=300,
        pixel_local_inputs=[
            {"name": "spare", "format": "r32ui"},
            {"name": "last", "format": format},
        ],
        pixel_local_outputs=[{"name": "next", "format": format}],
    )
    scalar, prefix = {"f32": ("float", ""), "i32": ("int", "i"), "u32": ("uint", "u")}[shape[0]]
    member = f"layout({format}) {scalar if shape[1] == 1 else f'{prefix}vec{shape[1]}'}"
    assert_holds(
        made,
        f"__pixel_local_inEXT pixel_in_block {{ layout(r32ui) uint spare; {member} last; }}",
        f"__pixel_local_outEXT pixel_out_block {{ {member} next; }}",
    )
    assert "location" not in made.code
    assert made.reflection["inputs"] == made.reflection["outputs"] == []


def test_a_format_must_hold_its_value():
    outputs = [{"name": "color", "format": "rgba8ui"}]
    error = refusal(fragment("return v;"), es=True, pixel_local_outputs=outputs)
    assert error.message == "'color' is vec4<f32>, which rgba8ui cannot hold"


def fetching(read="vec4f", location=0):
    enable = "enable chromium_experimental_framebuffer_fetch;"
    return fragment("return vec4f(last) / 2;", enable, f"@color({location}) last: {read}")


def test_fetch():
    made = unknown(fetching(), version=300)
    assert_holds(made, "layout(location = 0) inout vec4 out_color;", "in_last = out_color;")
    assert made.reflection["extensions"] == ["GL_EXT_shader_framebuffer_fetch"]
    assert_holds(unknown(fetching("f32"), version=330), "in_last = out_color.x;")
    assert_holds(unknown(fetching(location=2)), "layout(location = 2) inout vec4 color2;")
    assert_holds(unknown(fetching(), version=100), "in_last = gl_LastFragData[0];")
    assert "read as vec4<i32>, but written as vec4<f32>" in refusal(fetching("vec4i")).message


def test_non_coherent_fetch():
    made = unknown(fetching(), version=300, coherent_fetch=False)
    assert_holds(made, "layout(noncoherent, location = 0) inout vec4")
    assert made.reflection["extensions"] == ["GL_EXT_shader_framebuffer_fetch_non_coherent"]
    legacy = unknown(fetching(), version=100, coherent_fetch=False)
    assert_holds(legacy, "layout(noncoherent) mediump vec4 gl_LastFragData[gl_MaxDrawBuffers];")


def test_fetch_on_vulkan_is_a_subpass_input():
    made = glsl(fetching(location=1), vulkan=True)
    assert_holds(
        made, "layout(input_attachment_index = 1, set = 0, binding = 1101) uniform subpass"
    )
    assert made.reflection["hidden"][0]["color"] == 1


def _as_subpass(module):
    old = module.variables[0]
    new = module.variables[0] = old.remade("handle", ir.texture("subpass", "2d", ir.F32), "read")
    new.decorations = {"input_attachment_index": 3}

    class Loads(ir.Rewriter):
        def enter(self, node):
            if isinstance(node, ir.Builtin):
                return ir.image_operation("imageRead", node.type, {"texture": new})
            return None

    Loads(module).run()


def test_subpass_inputs():
    source = fragment("return textureLoad(t, vec2(0), 0) + v;", bound(" t: texture_2d<f32>"))
    mapped = unknown(
        source, edit=_as_subpass, es=True, subpass_colors=[{"index": 3, "location": 0}]
    )
    assert_holds(mapped, "layout(location = 0) inout vec4 out_color;", "t = out_color;")
    assert_holds(glsl(source, edit=_as_subpass), "texelFetch(t, ivec2(gl_FragCoord.xy), 0)")
    assert_holds(glsl(source, edit=_as_subpass, vulkan=True), "index = 3,", "subpassLoad(t)")

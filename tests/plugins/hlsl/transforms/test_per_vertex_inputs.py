import re

from dxc import compile_hlsl
from spirv import to_hlsl
from wide_hlsl import back_in_glsl, hlsl_of, listing_of, model_of

NEEDS = "EXT_fragment_shader_barycentric"
SOURCE = """layout(location = 1) pervertexEXT in Corner { vec2 uv; int id; } corners[];
    layout(location = 0) out vec4 color;
    void main() {
        color = vec4(corners[2].uv.y, corners[1].id, gl_BaryCoordEXT.x, gl_BaryCoordNoPerspEXT.z);
    }"""


def test_dxil_reads_each_value_at_its_vertex():
    made = hlsl_of(SOURCE, "frag", NEEDS)
    listing = listing_of(made)
    # The signature's element, its row, the component and the vertex. Element 0 is the position.
    read = re.findall(r"attributeAtVertex\S+\(i32 \d+, i32 (\d), i32 0, i8 (\d), i8 (\d)", listing)
    assert sorted(read) == [("2", "1", "2"), ("3", "0", "1")]
    assert re.findall(r"^; SV_Barycentrics +(\d) +([a-z]+) *$", listing, re.MULTILINE) == [
        ("0", "linear"),
        ("1", "noperspective"),
    ]
    assert model_of(made) == "6.1"


def test_vulkan_gets_them_back():
    code = back_in_glsl(hlsl_of(SOURCE, "frag", NEEDS, vulkan=True))
    assert re.search(r"location = 1\) .*pervertexEXT in vec2 \w+\[3\]", code), code
    assert "gl_BaryCoordEXT" in code and "gl_BaryCoordNoPerspEXT" in code, code


def test_the_weights_keep_their_sampling():
    code = """float4 main(centroid noperspective float3 w : SV_Barycentrics) : SV_Target {
        return w.xyzz;
    }"""
    made = to_hlsl(compile_hlsl(code, "main", "fragment", "spirv", {"shader_model": "6.1"}))
    assert re.search(r"noperspective centroid float3 \w+ : SV_Barycentrics", made.code), made.code

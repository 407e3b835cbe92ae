import re

import pytest

from spirv_sources import SOURCES
from wide_hlsl import agrees, back_in_glsl, hlsl_of, listing_of, model_of, refusal_of

SPARSE = "ARB_sparse_texture2 ARB_sparse_texture_clamp"
HEAD = """layout(binding = 0) uniform %s t;
    layout(location = 0) in vec4 v;
    layout(location = 0) out vec4 color;
    """


@pytest.mark.parametrize(
    ("type", "call"),
    [
        ("sampler2D", "sparseTextureARB(t, v.xy, color, v.z)"),
        ("sampler2D", "sparseTextureLodOffsetARB(t, v.xy, v.z, ivec2(1, 2), color)"),
        ("sampler3D", "sparseTextureGradClampARB(t, v.xyz, v.yzw, v.zwx, v.w, color)"),
        ("samplerCube", "sparseTextureARB(t, v.xyz, color)"),
        ("sampler2DShadow", "sparseTextureARB(t, v.xyz, color.x)"),
        ("sampler2DShadow", "sparseTextureLodARB(t, v.xyz, 0.0, color.x)"),
        ("sampler2DArray", "sparseTextureGatherARB(t, v.xyz, color, 2)"),
        ("samplerCubeShadow", "sparseTextureGatherARB(t, v.xyz, v.w, color)"),
        ("sampler2DArray", "sparseTexelFetchARB(t, ivec3(v), 1, color)"),
        ("sampler2DMS", "sparseTexelFetchARB(t, ivec2(v), 1, color)"),
        ("layout(rgba8) image2D", "sparseImageLoadARB(t, ivec2(v), color)"),
        ("layout(rgba8) readonly image3D", "sparseImageLoadARB(t, ivec3(v), color)"),
    ],
)
def test_a_sparse_operation_gives_its_status(type, call):
    source = HEAD % type + f"void main() {{ if (!sparseTexelsResidentARB({call})) discard; }}"
    assert "CheckAccessFullyMapped(" in hlsl_of(source, "frag", SPARSE).code
    code = back_in_glsl(hlsl_of(source, "frag", SPARSE, vulkan=True))
    operation = call.partition("ARB")[0].removesuffix("Offset").removesuffix("Clamp")
    assert operation in code and "sparseTexelsResidentARB(" in code


@pytest.mark.parametrize(
    ("type", "value", "method", "model"),
    [
        ("sampler2DShadow", "textureLod(t, v.xyz, v.w)", "SampleCmpLevel(", "6.7"),
        ("sampler2DShadow", "texture(t, v.xyz, v.w)", "SampleCmpBias(", "6.8"),
        ("sampler2DShadow", "textureGrad(t, v.xyz, v.xy, v.zw)", "SampleCmpGrad(", "6.8"),
        ("sampler2DShadow", "texture(t, v.xyz) + textureQueryLod(t, v.xy).y", "Unclamped(", "6.8"),
        ("layout(r32f) image2DMS", "imageLoad(t, ivec2(v), 3)", "t.sample[3u][", "6.7"),
        ("layout(r32f) readonly image2DMS", "imageLoad(t, ivec2(v), 3)", "t.sample[3u][", "6.0"),
        ("layout(r32f) imageCubeArray", "imageSize(t).z", "/ uint3(1u, 1u, 6u)", "6.0"),
    ],
)
def test_what_only_dxil_has(type, value, method, model):
    source = HEAD % type + f"void main() {{ color = vec4({value}); }}"
    made = hlsl_of(source, "frag")
    assert method in made.code and model_of(made) == model
    assert refusal_of(source, "frag", vulkan=True).startswith("DXC cannot compile ")


def test_a_storage_cube_is_an_array_of_faces():
    source = """layout(local_size_x = 6) in;
        layout(binding = 0, r32ui) uniform uimageCube t;
        void main() {
            uint face = gl_LocalInvocationIndex;
            imageAtomicAdd(t, ivec3(0, 0, face), face + uint(imageSize(t).y));
        }"""
    keys = """inputs.t = { size = [1, 1, 6], fill = 1 }
        expect.t = [[[2]], [[3]], [[4]], [[5]], [[6]], [[7]]]"""
    assert "RWTexture2DArray<uint> t" in agrees(source, keys).code


def test_an_integer_texture_is_sampled():
    source = HEAD % "usampler2D" + "void main() { color = vec4(texture(t, v.xy)); }"
    keys = """size = [2, 1]
        inputs.t = { format = "rgba8uint", values = [[[1, 2, 3, 4], [5, 6, 7, 8]]] }"""
    assert model_of(agrees(source, keys, "frag")) == "6.7"


def test_a_sampler_of_every_kind_of_texture():
    stage, source = SOURCES["textures"]
    assert "InterlockedAdd(counts[" in hlsl_of(source, stage).code


@pytest.mark.parametrize(
    "statement",
    [
        "color = textureGatherOffsets(t, uv, at);",
        "sparseTextureGatherOffsetsARB(t, uv, at, color);",
    ],
)
def test_dxil_gathers_the_texel_at_each_of_four_offsets(statement):
    source = f"""layout(binding = 0) uniform sampler2D t;
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 color;
        const ivec2 at[4] = {{ ivec2(1, 2), ivec2(3, 4), ivec2(5, 6), ivec2(-7, -8) }};
        void main() {{ {statement} }}"""
    listing = listing_of(hlsl_of(source, "frag", "ARB_sparse_texture2"))
    calls = re.findall(r"(%\d+) = call .*textureGather.*, i32 (\S+), i32 (\S+), i32 0\)", listing)
    texels = []
    for result, x, y in calls:
        taken = re.search(rf"extractvalue \S+ {result}, ([0-3])", listing)[1]
        right, down = [(0, 1), (1, 1), (1, 0), (0, 0)][int(taken)]
        texels.append((int(x) + right, int(y) + down))
    assert texels == [(1, 2), (3, 4), (5, 6), (-7, -8)]

from dataclasses import replace
from textwrap import dedent

import pytest

from dxc import try_hlsl
from gpu import run_translation
from hlsl import hlsl
from shaderbuild import translate


def test_a_whole_shader():
    made = hlsl("""
        struct Light { direction: vec3f, power: f32 }
        @group(0) @binding(0) var<uniform> lights: array<Light, 2>;
        @group(1) @binding(0) var albedo: texture_2d<f32>;
        @group(1) @binding(1) var trilinear: sampler;

        fn unused() {}

        fn add(total: ptr<function, f32>, normal: vec3f, i: u32) {
            *total += max(dot(normal, lights[i % 2].direction), 0);
        }

        @fragment
        fn shade(@location(0) normal: vec3f, @location(1) uv: vec2f) -> @location(0) vec4f {
            var total = 0.0;
            for (var i = 0u; i < 2; i++) {
                switch i {
                    case 0, 2: { add(&total, normal, i); }
                    default: { if total > 1 { discard; } else if total < 0 { break; } }
                }
            }
            return textureSample(albedo, trilinear, uv) * total;
        }""")
    assert made.code == dedent("""\
        struct shade_outputs {
            float4 value : SV_Target0;
        };

        struct shade_inputs {
            float4 unused_position : SV_Position;
            float4 normal : TEXCOORD0;
            float4 uv : TEXCOORD1;
        };

        cbuffer lights : register(b0, space0) {
            float4 lights[2];
        };

        Texture2D<float4> albedo : register(t0, space1);
        SamplerState trilinear : register(s1, space1);

        void add(inout float total, float3 normal, uint i) {
            total += max(dot(normal, lights[i % 2u].xyz), 0.0f);
        }

        float4 shade_body(float3 normal, float2 uv) {
            float total = 0.0f;
            for (uint i = 0u; i < 2u; i++) {
                switch (i) {
                    case 0u:
                    case 2u: {
                        add(total, normal, i);
                        break;
                    }
                    default: {
                        if (total > 1.0f) {
                            discard;
                        } else if (total < 0.0f) {
                            break;
                        }
                        break;
                    }
                }
            }
            return albedo.Sample(trilinear, uv) * total;
        }

        shade_outputs shade(shade_inputs inputs) {
            const float4 result = shade_body(inputs.normal.xyz, inputs.uv.xy);
            shade_outputs outputs;
            outputs.value = result;
            return outputs;
        }
        """)


def test_an_array_is_returned_through_a_typedef():
    code = hlsl("fn f() -> array<array<f32, 3>, 2> { return array<array<f32, 3>, 2>(); }").code
    assert "typedef float float_array2x3[2][3];" in code
    assert "return (float[2][3])0;" in code


OVERRIDES = """
    @id(7) override width = 2u;
    @id(8) override scale: f32;
    override offset = scale * 2;
    var<workgroup> cells: array<f32, width * 2>;
    @group(0) @binding(0) var<storage, read_write> seen: array<f32, 4>;
    @compute @workgroup_size(width) fn main(@builtin(local_invocation_index) n: u32) {
        cells[n + width] += scale;
        seen[n] = cells[n + width] + offset;
    }"""


def with_macros(made, **values):
    lines = [f"#define WGSL_SPEC_CONSTANT_{id[1:]} {value}\n" for id, value in values.items()]
    return replace(made, code="".join(lines) + made.code)


@pytest.fixture
def kept():
    return translate(OVERRIDES, "hlsl", options={"keep_overrides": True})[0]


def test_kept_overrides_are_macros_with_their_defaults(kept):
    assert run_translation(with_macros(kept, _8=1.5))["seen"] == [4.5, 4.5, 0, 0]
    assert run_translation(with_macros(kept, _7=3, _8=1))["seen"] == [3, 3, 3, 0]


def test_a_kept_override_with_no_default_must_be_defined(kept):
    (first, *_) = try_hlsl(kept.code).messages
    assert first.message == "the override scale has no default: define WGSL_SPEC_CONSTANT_8"


def test_an_override_that_is_given_leaves_no_macro():
    code = hlsl(OVERRIDES, overrides={"scale": 1}, keep_overrides=True).code
    assert "WGSL_SPEC_CONSTANT_7" in code
    assert "WGSL_SPEC_CONSTANT_8" not in code


@pytest.mark.parametrize("options", [{}, {"vulkan": True}, {"typed_cbuffers": True}])
def test_a_library_has_all_its_declarations(options):
    source = """
        struct Light { range: f32 }
        const used = 2.0f;
        const unused = vec2u(1, 2);
        const table = array(1i, 2i);
        const lamp = Light(3.0);
        override count = 3u;
        fn scaled(x: f32) -> f32 { return x * used; }
        fn reach(light: ptr<uniform, Light>) -> f32 { return light.range; }
        fn clear(items: ptr<storage, array<u32>, read_write>) { items[0] = arrayLength(items); }"""
    made = hlsl(source, **options)
    for text in [
        "static const float used = 2.0f;",
        "static const uint2 unused = uint2(1u, 2u);",
        "static const int table[2] = {1, 2};",
        "static const Light lamp = {3.0f};",
        "static const uint count = 3u;",
        "return x * used;",
        "float reach() {",
        "void clear() {",
    ]:
        assert made.code.count(text) == 1, made.code
    assert made.reflection["bindings"] == made.reflection["hidden"] == []

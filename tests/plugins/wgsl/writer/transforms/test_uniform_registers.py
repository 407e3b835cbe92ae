from transforming import assert_transforms


def test_a_vector_packed_behind_a_scalar_is_read_from_their_register():
    source = """
        cbuffer U { float a; float3 b; };
        [shader("pixel")] float3 main() : SV_Target { return b; }"""
    expected = """
        struct U { a_b: array<vec4<f32>, 1> }
        @group(0) @binding(0) var<uniform> U: U
        @location(0) var<output> SV_Target: vec3<f32>

        fn src_main() -> vec3<f32> {
          return U.a_b[0u].yzw
        }

        @fragment
        fn main() {
          _ = &SV_Target
          SV_Target = src_main()
        }"""
    assert_transforms("uniform_registers", source, expected, language="hlsl", target="wgsl")

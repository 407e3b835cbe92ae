import pytest

from gpu import run_wgsl
from hlsl import hlsl
from transforming import assert_transforms

HEAD = """
    struct Particle { position: vec3f, spin: mat2x2f }
    struct All { count: u32, each: array<Particle> }
    @group(0) @binding(0) var<storage, read_write> all: All;
"""


def test_scalars_and_vectors_are_accessed_in_place():
    source = HEAD + "fn f(i: i32) { all.each[i].position.y = all.each[2].spin[i].x; }"
    expected = """
        fn f(i: i32) {
          all.$Store(20u + (u32(i) * 32u), all.$Load(96u + (u32(i) * 8u)))
        }"""
    assert_transforms("storage_buffers", source, expected, function="f")


def test_composites_go_part_by_part():
    source = HEAD + "fn f() { all.each[0] = all.each[1]; }"
    expected = """
        struct Particle { position: vec3<f32>, spin: mat2x2<f32> }
        struct All { count: u32, each: array<Particle> }
        @group(0) @binding(0) var all: RWByteAddressBuffer

        fn load_all_mat2x2(offset: u32) -> mat2x2<f32> {
          var value: mat2x2<f32>
          value[0u] = bitcast<vec2<f32>>(all.$Load2(offset))
          value[1u] = bitcast<vec2<f32>>(all.$Load2(8u + offset))
          return value
        }

        fn load_all_Particle(offset: u32) -> Particle {
          var value: Particle
          value.position = bitcast<vec3<f32>>(all.$Load3(offset))
          value.spin = load_all_mat2x2(16u + offset)
          return value
        }

        fn store_all_mat2x2(offset: u32, value: mat2x2<f32>) {
          all.$Store2(offset, bitcast<vec2<u32>>(value[0u]))
          all.$Store2(8u + offset, bitcast<vec2<u32>>(value[1u]))
        }

        fn store_all_Particle(offset: u32, value: Particle) {
          all.$Store3(offset, bitcast<vec3<u32>>(value.position))
          store_all_mat2x2(16u + offset, value.spin)
        }

        fn f() {
          store_all_Particle(16u, load_all_Particle(48u))
        }"""
    assert_transforms("storage_buffers", source, expected)


HALVES = """
    enable f16;
    @group(0) @binding(0) var<storage, read_write> halves: array<f16>;
    @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) n: u32) {
        if n % 5 != 0 { halves[n] = f16(n); }
    }"""


def test_only_the_spirv_path_pays_for_a_lone_half():
    ours, theirs = hlsl(HALVES).code.partition("#ifdef __spirv__")[2].split("#else")
    assert "InterlockedAnd" in ours
    assert "halves.Store<float16_t>(offset, value);\n#endif" in theirs
    assert "#ifdef" not in hlsl(HALVES, vulkan=True).code


@pytest.mark.parametrize("vulkan", [False, True])
def test_neighbouring_halves_keep_their_values(vulkan):
    halves = run_wgsl(HALVES, {"halves": [-1] * 64}, options={"vulkan": vulkan})["halves"]
    assert halves == [n if n % 5 else -1 for n in range(64)]

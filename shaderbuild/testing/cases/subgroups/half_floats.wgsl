enable f16;
enable subgroups;

@group(0) @binding(0) var<uniform> src: vec4f;
@group(0) @binding(1) var<storage, read_write> dst: array<vec4f, 4>;

@compute @workgroup_size(4)
fn main(@builtin(subgroup_invocation_id) lane: u32) {
  let e = f16(src[lane]);
  let swapped = subgroupShuffleXor(vec2(e, f16(lane)), 1u);
  dst[lane] = vec4f(vec4(subgroupAdd(e), subgroupInclusiveMul(e), swapped));
}

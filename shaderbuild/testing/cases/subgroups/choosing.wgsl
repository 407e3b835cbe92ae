enable subgroups;

@group(0) @binding(0) var<uniform> src: vec4i;
@group(0) @binding(1) var<storage, read_write> dst: array<vec4i, 4>;

@compute @workgroup_size(4)
fn signed_id(@builtin(subgroup_invocation_id) lane: u32) {
  dst[lane] = vec4(subgroupShuffle(src[lane], 3 - i32(lane)));
}

@compute @workgroup_size(4)
fn broadcast(@builtin(subgroup_invocation_id) lane: u32) {
  let e = src[lane];
  let first = subgroupBroadcastFirst(e);
  dst[lane] = vec4(subgroupBroadcast(e, 2u), subgroupBroadcast(e, 1i), first, i32(subgroupElect()));
}

@diagnostic(off, subgroup_uniformity)
@compute @workgroup_size(4)
fn in_branch(@builtin(subgroup_invocation_id) lane: u32) {
  let e = src[lane];
  if e > 4 {
    let first = subgroupBroadcastFirst(e);
    dst[lane] = vec4(subgroupAdd(e), subgroupExclusiveAdd(e), first, i32(subgroupElect()));
  }
}

enable subgroups;

@group(0) @binding(0) var<storage, read_write> dst: array<atomic<u32>, 4>;

@compute @workgroup_size(128)
fn sizes(@builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32) {
  let present = subgroupAdd(1u);
  let ballot = countOneBits(subgroupBallot(true));
  atomicAdd(&dst[0], u32(size >= 4 && size <= 128 && countOneBits(size) == 1));
  atomicAdd(&dst[1], u32(lane == subgroupExclusiveAdd(1u)));
  atomicAdd(&dst[2], u32(present <= size && lane < present));
  atomicAdd(&dst[3], u32(dot(ballot, vec4(1)) == present));
}

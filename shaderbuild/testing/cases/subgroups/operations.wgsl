enable subgroups;

@group(0) @binding(0) var<uniform> src: vec4i;
@group(0) @binding(1) var<storage, read_write> dst: array<vec4i, 4>;

@compute @workgroup_size(4)
fn add(@builtin(subgroup_invocation_id) lane: u32) {
  let e = src[lane];
  let halves = i32(subgroupAdd(f32(e) / 2));
  dst[lane] = vec4(subgroupAdd(e), subgroupExclusiveAdd(e), subgroupInclusiveAdd(e), halves);
}

@compute @workgroup_size(4)
fn multiply(@builtin(subgroup_invocation_id) lane: u32) {
  let e = src[lane];
  let floats = i32(subgroupInclusiveMul(f32(e)));
  dst[lane] = vec4(subgroupMul(e), subgroupExclusiveMul(e), subgroupInclusiveMul(e), floats);
}

@compute @workgroup_size(4)
fn extremes(@builtin(subgroup_invocation_id) lane: u32) {
  let e = src[lane];
  let unsigned = vec2(subgroupMin(u32(e)), subgroupMax(u32(e)));
  dst[lane] = vec4(subgroupMin(e), subgroupMax(e), vec2i(unsigned));
}

@compute @workgroup_size(4)
fn bits(@builtin(subgroup_invocation_id) lane: u32) {
  let e = src[lane];
  let unsigned = i32(subgroupOr(u32(e) & 7));
  dst[lane] = vec4(subgroupAnd(e | 4), subgroupOr(e & -2), subgroupXor(e), unsigned);
}

@compute @workgroup_size(4)
fn votes(@builtin(subgroup_invocation_id) lane: u32) {
  let e = src[lane];
  let every = vec2(subgroupAll(e != 0), subgroupAll(e > 0));
  dst[lane] = vec4i(vec4(every, subgroupAny(e < 0), subgroupAny(e > 6)));
}

@compute @workgroup_size(4)
fn ballot(@builtin(subgroup_invocation_id) lane: u32) {
  dst[lane] = vec4i(subgroupBallot(src[lane] > 0));
}

@compute @workgroup_size(4)
fn shuffle(@builtin(subgroup_invocation_id) lane: u32) {
  let e = src[lane];
  let next = subgroupShuffle(e, (lane + 1) % 4);
  let mirrored = subgroupShuffle(e, 3 - lane);
  dst[lane] = vec4(next, mirrored, subgroupShuffleXor(e, 1u), subgroupShuffleXor(e, 2u));
}

@compute @workgroup_size(4)
fn shift(@builtin(subgroup_invocation_id) lane: u32) {
  let up = subgroupShuffleUp(src[lane], 1u);
  let down = subgroupShuffleDown(src[lane], 2u);
  dst[lane] = vec4(select(0, up, lane >= 1), select(0, down, lane < 2), 0, 0);
}

@compute @workgroup_size(4)
fn vectors(@builtin(subgroup_invocation_id) lane: u32) {
  let e = vec2(src[lane], i32(lane));
  dst[lane] = vec4(subgroupInclusiveAdd(e), vec2i(subgroupMax(vec2f(e))));
}

@compute @workgroup_size(4)
fn ahead_of_branch(@builtin(subgroup_invocation_id) lane: u32) {
  let sum = subgroupAdd(src[lane]);
  if src[lane] > 0 {
    dst[lane] = vec4(sum);
  }
}

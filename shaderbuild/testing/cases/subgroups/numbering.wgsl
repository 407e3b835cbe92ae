enable subgroups;
requires subgroup_id;

@group(0) @binding(0) var<storage, read_write> dst: array<atomic<u32>, 3>;
var<workgroup> leaders: array<atomic<u32>, 96>;

@compute @workgroup_size(8, 4, 3)
fn main(
  @builtin(subgroup_id) id: u32,
  @builtin(num_subgroups) count: u32,
  @builtin(local_invocation_index) index: u32,
) {
  atomicStore(&leaders[index], 0);
  workgroupBarrier();
  atomicAdd(&leaders[id], u32(subgroupElect()));
  workgroupBarrier();
  atomicAdd(&dst[0], u32(subgroupMin(id) == subgroupMax(id)));
  atomicAdd(&dst[1], u32(id < count));
  atomicAdd(&dst[2], u32(atomicLoad(&leaders[index]) == u32(index < count)));
}

requires linear_indexing;

@group(0) @binding(0) var<storage, read_write> dst: array<vec4u, 16>;

@compute @workgroup_size(2, 2)
fn main(
  @builtin(global_invocation_index) index: u32,
  @builtin(workgroup_index) group: u32,
  @builtin(global_invocation_id) id: vec3u,
) {
  dst[index] = vec4(id, group);
}

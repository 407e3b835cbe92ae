struct Push { scale: f32, @align(16) tint: vec3f, id: u32 }
var<immediate> push: Push;
@group(0) @binding(0) var<uniform> base: f32;

struct Varyings { @builtin(position) position: vec4f, @location(0) sum: f32 }

@vertex
fn place(@builtin(vertex_index) i: u32, @builtin(instance_index) instance: u32) -> Varyings {
  let position = vec4(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
  return Varyings(position, base + push.scale * f32(instance));
}

@fragment
fn shade(v: Varyings) -> @location(0) vec4f {
  return vec4(v.sum, push.tint.xz, base + f32(push.id));
}

@group(0) @binding(1) var<storage, read_write> dst: array<f32, 2>;

@compute @workgroup_size(1)
fn note(@builtin(num_workgroups) count: vec3u, @builtin(workgroup_id) group: vec3u) {
  if group.x == 0 {
    dst[push.id] = push.scale * f32(count.x);
  }
}

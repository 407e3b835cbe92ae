enable primitive_index;

@vertex
fn points(
  @builtin(vertex_index) vertex: u32,
  @builtin(instance_index) instance: u32,
) -> @builtin(position) vec4f {
  return vec4((f32(vertex) - 5) / 1.5, 0.5 - f32(instance), 0, 1);
}

@fragment
fn shade(@builtin(primitive_index) index: u32) -> @location(0) u32 {
  return index + 10;
}

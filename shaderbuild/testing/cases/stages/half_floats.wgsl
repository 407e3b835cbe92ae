enable f16;

struct Varyings {
  @builtin(position) position: vec4f,
  @location(0) one: f16,
  @location(1) whole: f32,
  @location(2) @interpolate(flat) three: vec3h,
}

@vertex
fn place(@builtin(vertex_index) i: u32, @location(0) given: vec2h) -> Varyings {
  let position = vec4(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1);
  return Varyings(position, given.x * 2, 5, vec3(given, 1024));
}

@fragment
fn shade(v: Varyings) -> @location(0) vec4h {
  return vec4(v.one, f16(v.whole), v.three.yz);
}

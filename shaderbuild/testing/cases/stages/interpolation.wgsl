struct Varyings {
  @builtin(position) position: vec4f,
  @location(0) usual: vec2f,
  @location(1) @interpolate(linear) linear: vec2f,
  @location(2) @interpolate(flat) flat: vec2f,
  @location(3) @interpolate(perspective, center) stated: vec2f,
  @location(4) @interpolate(flat, either) either: u32,
  @location(5) @interpolate(linear, centroid) linear_centroid: vec2f,
  @location(6) @interpolate(perspective, sample) each_sample: vec2f,
}

override reach = 2.0;

@vertex
fn slanted(@builtin(vertex_index) i: u32) -> Varyings {
  let weights = vec2(f32(i & 1), f32(i >> 1));
  let place = vec4(weights.x * reach - 1, 1 - weights.y * reach, f32(i + 1) / 4, 1) * f32(1u << i);
  return Varyings(place, weights, weights, weights + 7, weights, i, weights, weights);
}

@fragment
fn usual(@location(0) usual: vec2f) -> @location(0) vec2f {
  return usual;
}

@fragment
fn linear(@location(1) @interpolate(linear) linear: vec2f) -> @location(0) vec2f {
  return linear;
}

@fragment
fn flat(@location(2) @interpolate(flat) flat: vec2f) -> @location(0) vec2f {
  return flat;
}

@fragment
fn either(@location(4) @interpolate(flat, either) either: u32) -> @location(0) u32 {
  return u32(either == 0 || either == 2);
}

@fragment
fn together(v: Varyings) -> @location(0) vec4f {
  return vec4(v.stated.x, v.linear.x, v.linear_centroid.y, v.flat.x + v.each_sample.y);
}

@fragment
fn position(@builtin(position) position: vec4f) -> @location(0) vec4f {
  return position;
}

fn divisor(v: Varyings) -> f32 {
  return v.position.w;
}

@fragment
fn position_in_struct(v: Varyings) -> @location(0) f32 {
  return divisor(v);
}

struct Numbered {
  @builtin(position) position: vec4f,
  @location(0) @interpolate(flat, first) n: i32,
}

@vertex
fn strip(@builtin(vertex_index) i: u32) -> Numbered {
  return Numbered(vec4(f32(i & 1) * 2.25 - 1, 1 - f32(i & 2) * 1.125, 0, 1), i32(i) + 10);
}

@fragment
fn number(v: Numbered) -> @location(0) i32 {
  return v.n;
}

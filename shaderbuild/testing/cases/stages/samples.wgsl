@group(0) @binding(0) var<uniform> edge: f32;
@group(0) @binding(1) var<storage, read_write> dst: array<vec2f, 4>;

struct Varyings {
  @builtin(position) position: vec4f,
  @location(0) center: vec2f,
  @location(1) @interpolate(perspective, centroid) centroid: vec2f,
  @location(2) @interpolate(linear, centroid) linear_centroid: vec2f,
  @location(3) @interpolate(perspective, sample) each: vec2f,
  @location(4) @interpolate(linear, sample) linear_each: vec2f,
}

@vertex
fn left_part(@builtin(vertex_index) i: u32) -> Varyings {
  let at = array(vec2(edge, -4), vec2(edge, 4), vec2(edge - 8, 0))[i];
  return Varyings(vec4(at.x * 2 - 1, 1 - at.y * 2, 0.5, 1), at, at, at, at, at);
}

@fragment
fn center(@location(0) center: vec2f) {
  dst[0] = center;
}

@fragment
fn centroid(
  @location(1) @interpolate(perspective, centroid) one: vec2f,
  @location(2) @interpolate(linear, centroid) other: vec2f,
) -> @location(0) vec2f {
  let x = vec2(one.x, other.x);
  return vec2f((x >= vec2(0)) & (x <= vec2(edge)));
}

@fragment
fn each_sample(@location(3) @interpolate(perspective, sample) at: vec2f) -> @location(0) vec2f {
  return step(vec2(0.75, 0.25), at);
}

@fragment
fn places(
  @builtin(sample_index) index: u32,
  @location(4) @interpolate(linear, sample) at: vec2f,
) {
  dst[index] = at;
}

@fragment
fn index(@builtin(sample_index) index: u32) -> @location(0) f32 {
  return f32(1u << index);
}

@group(0) @binding(2) var<storage, read_write> covered: atomic<u32>;

@fragment
fn mask_in(@builtin(sample_mask) mask: u32) {
  atomicOr(&covered, mask);
}

struct Masked { @builtin(sample_mask) mask: u32, @location(0) color: f32 }

@fragment
fn mask_out() -> Masked {
  return Masked(0xfffffffb, 8);
}

@fragment
fn mask_through(@builtin(sample_mask) mask: u32) -> Masked {
  return Masked(mask & 6, f32(mask & 6));
}

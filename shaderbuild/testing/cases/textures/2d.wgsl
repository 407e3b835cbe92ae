@group(0) @binding(0) var t: texture_2d<f32>;
@group(0) @binding(1) var s: sampler;
@group(0) @binding(2) var<storage, read_write> dst: array<vec4f>;

var<private> cursor: u32;

fn put(value: vec4f) {
  dst[cursor] = value;
  cursor++;
}

const POINT = vec2f(0.7, 0.3);
const TEXEL = 1 / vec2f(16, 8);

// POINT at the first pixel, moving by `texels` a pixel. The level is then log2(texels).
fn across(p: vec4f, texels: f32) -> vec2f {
  return POINT + (p.xy - 0.5) * texels * TEXEL;
}

@fragment
fn sample(@builtin(position) p: vec4f) {
  put(textureSample(t, s, across(p, 1)));
  put(textureSample(t, s, across(p, 2)));
  put(textureSample(t, s, across(p, 4)));
}

@fragment
fn sample_offset(@builtin(position) p: vec4f) {
  const left = -8;
  put(textureSample(t, s, across(p, 1), vec2(left, 2)));
  put(textureSample(t, s, across(p, 2), vec2(1, 2)));
}

@compute @workgroup_size(1)
fn wrapped_offset() {
  put(textureSampleLevel(t, s, POINT, 0, vec2(7, -4)));
}

@fragment
fn bias(@builtin(position) p: vec4f) {
  put(textureSampleBias(t, s, across(p, 1), 2));
  put(textureSampleBias(t, s, across(p, 4), -1));
  put(textureSampleBias(t, s, across(p, 1), 1, vec2(-3, 2)));
}

@compute @workgroup_size(1)
fn level() {
  put(textureSampleLevel(t, s, POINT, -3));
  put(textureSampleLevel(t, s, POINT, 2));
  put(textureSampleLevel(t, s, POINT, 1, vec2(-3, 2)));
  put(textureSampleLevel(t, s, POINT, 9));
}

@compute @workgroup_size(1)
fn between_levels() {
  put(textureSampleLevel(t, s, POINT, 0.5));
}

@compute @workgroup_size(1)
fn grad() {
  let x = vec2(TEXEL.x, 0);
  let y = vec2(0, TEXEL.y);
  put(textureSampleGrad(t, s, POINT, 2 * x, y));
  put(textureSampleGrad(t, s, POINT, x, 4 * y));
  put(textureSampleGrad(t, s, POINT, 2 * x, 2 * y, vec2(-3, 2)));
}

@fragment
fn base_clamp(@builtin(position) p: vec4f) {
  put(textureSampleBaseClampToEdge(t, s, vec2(0, 1)));
  put(textureSampleBaseClampToEdge(t, s, vec2(1.3, -0.4)));
  put(textureSampleBaseClampToEdge(t, s, (vec2(11.25, 2.75) + (p.xy - 0.5) * 4) * TEXEL));
}

@compute @workgroup_size(1)
fn gather() {
  const blue = 2u;
  put(textureGather(0, t, s, vec2(0.5)));
  put(textureGather(1i, t, s, vec2(0.5)));
  put(textureGather(blue, t, s, vec2(0.5)));
  put(textureGather(blue + 1, t, s, vec2(0.5)));
}

@compute @workgroup_size(1)
fn gather_offset() {
  put(textureGather(0, t, s, vec2(5, 3) * TEXEL, vec2(7, -1)));
  put(textureGather(1, t, s, vec2(5, 3) * TEXEL, vec2(7, -1)));
}

@compute @workgroup_size(1)
fn load() {
  put(textureLoad(t, vec2(13, 6), 0));
  put(textureLoad(t, vec2u(7, 2), 1i));
  put(textureLoad(t, vec2i(3, 1), 2u));
}

@compute @workgroup_size(1)
fn queries() {
  put(vec4f(vec4(textureDimensions(t), textureDimensions(t, 2))));
  put(vec4f(vec4(textureDimensions(t, cursor + 3), textureNumLevels(t), 0)));
}

fn inner(filtering: sampler, image: texture_2d<f32>, uv: vec2f) -> vec4f {
  return textureSample(image, filtering, uv);
}

fn outer(image: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {
  return inner(filtering, image, uv) + vec4(0, 0, f32(textureDimensions(image).x), 0);
}

@fragment
fn parameters(@builtin(position) p: vec4f) {
  put(outer(t, s, across(p, 2)));
}

@group(1) @binding(0) var blurring: sampler;

@compute @workgroup_size(1)
fn two_samplers() {
  put(textureSampleLevel(t, s, vec2(11.25, 2.75) * TEXEL, 0));
  put(textureSampleLevel(t, blurring, vec2(11.25, 2.75) * TEXEL, 0));
}

struct Read {
  @builtin(position) position: vec4f,
  @location(0) @interpolate(flat) values: vec4f,
}

@vertex
fn read_in_vertex(@builtin(vertex_index) i: u32) -> Read {
  let sampled = textureSampleLevel(t, s, POINT, 1).xy;
  let values = vec4(sampled, textureLoad(t, vec2(7, 3), 0).x, f32(textureDimensions(t).y));
  return Read(vec4(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1), values);
}

@fragment
fn show(read: Read) -> @location(0) vec4f {
  return read.values;
}

@group(0) @binding(0) var t: texture_2d_array<f32>;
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
  put(textureSample(t, s, across(p, 1), 2u));
  put(textureSample(t, s, across(p, 4), 1i));
  put(textureSample(t, s, across(p, 2), 1, vec2(-3, 2)));
}

@fragment
fn bias(@builtin(position) p: vec4f) {
  put(textureSampleBias(t, s, across(p, 1), 1, 2));
  put(textureSampleBias(t, s, across(p, 4), 2u, -1, vec2(-3, 2)));
}

@compute @workgroup_size(1)
fn level() {
  put(textureSampleLevel(t, s, POINT, 1, 2));
  put(textureSampleLevel(t, s, POINT, 2u, 1, vec2(-3, 2)));
}

@compute @workgroup_size(1)
fn grad() {
  let x = vec2(TEXEL.x, 0);
  let y = vec2(0, TEXEL.y);
  put(textureSampleGrad(t, s, POINT, 1, x, 4 * y));
  put(textureSampleGrad(t, s, POINT, 2u, 2 * x, y, vec2(-3, 2)));
}

@group(0) @binding(3) var<uniform> layers: vec2i;

@compute @workgroup_size(1)
fn clamped_layer() {
  put(textureSampleLevel(t, s, POINT, layers.x, 0));
  put(textureSampleLevel(t, s, POINT, layers.y, 0));
  put(textureSampleLevel(t, s, POINT, u32(layers.y) * 100, 0));
  put(textureGather(2, t, s, POINT, layers.y));
}

@compute @workgroup_size(1)
fn gather() {
  let corner = vec2(5, 3) * TEXEL;
  put(textureGather(0, t, s, corner, 1));
  put(textureGather(2, t, s, corner, 1));
  put(textureGather(1, t, s, corner, 2u, vec2(7, -1)));
  put(textureGather(2, t, s, corner, 2u, vec2(7, -1)));
}

@compute @workgroup_size(1)
fn load() {
  put(textureLoad(t, vec2(13, 6), 2, 0));
  put(textureLoad(t, vec2u(7, 3), 2i, 1u));
  put(textureLoad(t, vec2i(3, 0), 1u, 2i));
}

@compute @workgroup_size(1)
fn queries() {
  put(vec4f(vec4(textureDimensions(t), textureDimensions(t, 2))));
  put(vec4f(vec4(textureNumLayers(t), textureNumLevels(t), 0, 0)));
}

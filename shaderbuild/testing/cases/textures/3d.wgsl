@group(0) @binding(0) var t: texture_3d<f32>;
@group(0) @binding(1) var s: sampler;
@group(0) @binding(2) var<storage, read_write> dst: array<vec4f>;

var<private> cursor: u32;

fn put(value: vec4f) {
  dst[cursor] = value;
  cursor++;
}

const POINT = vec3f(0.7, 0.3, 0.9);
const TEXEL = 1 / vec3f(16, 8, 32);

// POINT at the first pixel, moving by `texels` a pixel. The level is then log2(texels).
fn across(p: vec4f, texels: f32) -> vec3f {
  return POINT + vec3(p.x - 0.5, 0, p.y - 0.5) * texels * TEXEL;
}

@fragment
fn sample(@builtin(position) p: vec4f) {
  put(textureSample(t, s, across(p, 1)));
  put(textureSample(t, s, across(p, 4)));
  put(textureSample(t, s, across(p, 2), vec3(-3, 2, -5)));
}

@fragment
fn bias(@builtin(position) p: vec4f) {
  put(textureSampleBias(t, s, across(p, 1), 2));
  put(textureSampleBias(t, s, across(p, 4), -1, vec3(-3, 2, -5)));
}

@compute @workgroup_size(1)
fn level() {
  put(textureSampleLevel(t, s, POINT, 2));
  put(textureSampleLevel(t, s, POINT, 1, vec3(-3, 2, -5)));
}

@compute @workgroup_size(1)
fn filtered() {
  put(textureSampleLevel(t, s, vec3(11.25, 2.75, 21) * TEXEL, 0));
}

@compute @workgroup_size(1)
fn grad() {
  put(textureSampleGrad(t, s, POINT, vec3(1, 0, 0) * TEXEL, vec3(0, 0, 4) * TEXEL));
  put(textureSampleGrad(t, s, POINT, vec3(0, 2, 0) * TEXEL, vec3(), vec3(-3, 2, -5)));
}

@compute @workgroup_size(1)
fn load() {
  put(textureLoad(t, vec3(13, 6, 31), 0));
  put(textureLoad(t, vec3u(3, 1, 5), 2i));
}

@compute @workgroup_size(1)
fn queries() {
  put(vec4f(vec4(textureDimensions(t), textureNumLevels(t))));
  put(vec4f(vec4(textureDimensions(t, 2u), 0)));
}

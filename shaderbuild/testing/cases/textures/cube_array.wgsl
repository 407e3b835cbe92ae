@group(0) @binding(0) var t: texture_cube_array<f32>;
@group(0) @binding(1) var s: sampler;
@group(0) @binding(2) var<storage, read_write> dst: array<vec4f>;

var<private> cursor: u32;

fn put(value: vec4f) {
  dst[cursor] = value;
  cursor++;
}

const POINT = vec3f(0.4, -1, 0.4);
const TEXEL = 2.0 / 8;

// POINT at the first pixel, moving by `texels` a pixel. The level is then log2(texels).
fn across(p: vec4f, texels: f32) -> vec3f {
  return POINT - vec3(p.x - 0.5, 0, p.y - 0.5) * texels * TEXEL;
}

@fragment
fn sample(@builtin(position) p: vec4f) {
  put(textureSample(t, s, across(p, 1), 2u));
  put(textureSample(t, s, across(p, 2), 1i));
}

@fragment
fn bias(@builtin(position) p: vec4f) {
  put(textureSampleBias(t, s, across(p, 1), 1, 2));
}

@compute @workgroup_size(1)
fn level() {
  put(textureSampleLevel(t, s, POINT, 1, 2));
  put(textureSampleLevel(t, s, POINT, cursor + 6, 1));
  put(textureSampleLevel(t, s, POINT, -i32(cursor), 1));
}

@compute @workgroup_size(1)
fn grad() {
  put(textureSampleGrad(t, s, POINT, 2, vec3(2 * TEXEL, 0, 0), vec3(0, 0, TEXEL)));
}

@compute @workgroup_size(1)
fn gather() {
  put(textureGather(0, t, s, vec3(0.5, 0.5, 1), 1));
  put(textureGather(2, t, s, vec3(0.5, 0.5, 1), 2u));
}

@compute @workgroup_size(1)
fn queries() {
  put(vec4f(vec4(textureDimensions(t), textureDimensions(t, 2))));
  put(vec4f(vec4(textureNumLayers(t), textureNumLevels(t), 0, 0)));
}

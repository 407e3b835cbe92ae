@group(0) @binding(0) var t: texture_depth_2d_array;
@group(0) @binding(1) var s: sampler;
@group(0) @binding(2) var<storage, read_write> dst: array<vec4f>;
@group(0) @binding(3) var c: sampler_comparison;

var<private> cursor: u32;

fn put(value: vec4f) {
  dst[cursor] = value;
  cursor++;
}

// In texel (1, 0).
const POINT = vec2f(0.7, 0.3);

// POINT at the first pixel, moving by `texels` a pixel. The level is then log2(texels).
fn across(p: vec4f, texels: f32) -> vec2f {
  return POINT + (p.xy - 0.5) * texels / 2;
}

@fragment
fn sample(@builtin(position) p: vec4f) {
  put(vec4(
    textureSample(t, s, across(p, 1), 0),
    textureSample(t, s, across(p, 1), 2u),
    textureSample(t, s, across(p, 2), 1i),
    textureSample(t, s, across(p, 1), 1, vec2(-1, 1)),
  ));
}

@compute @workgroup_size(1)
fn level() {
  put(vec4(
    textureSampleLevel(t, s, POINT, 1, 0),
    textureSampleLevel(t, s, POINT, 0u, 1i),
    textureSampleLevel(t, s, POINT, 2i, 1u),
    textureSampleLevel(t, s, POINT, 2, 0, vec2(-1, 1)),
  ));
}

@fragment
fn compare(@builtin(position) p: vec4f) {
  put(vec4(
    textureSampleCompare(t, c, across(p, 1), 1, 0.215),
    textureSampleCompare(t, c, across(p, 1), 1u, 0.225),
    textureSampleCompare(t, c, across(p, 2), 2, 0.85),
    textureSampleCompare(t, c, across(p, 1), 1, 0.225, vec2(-1, 1)),
  ));
}

@fragment
fn compare_level(@builtin(position) p: vec4f) {
  put(vec4(
    textureSampleCompareLevel(t, c, across(p, 2), 1, 0.215),
    textureSampleCompareLevel(t, c, across(p, 2), 1u, 0.225),
    textureSampleCompareLevel(t, c, across(p, 2), 2, 0.335, vec2(-1, 1)),
    textureSampleCompareLevel(t, c, across(p, 2), 2, 0.325, vec2(-1, 1)),
  ));
}

@compute @workgroup_size(1)
fn gather() {
  put(textureGather(t, s, vec2(0.5), 1));
  put(textureGather(t, s, vec2(0.5), 2u, vec2(1, 0)));
}

@compute @workgroup_size(1)
fn gather_compare() {
  put(textureGatherCompare(t, c, vec2(0.5), 1, 0.215));
  put(textureGatherCompare(t, c, vec2(0.5), 2u, 0.335, vec2(1, 0)));
}

@compute @workgroup_size(1)
fn load() {
  put(vec4(
    textureLoad(t, vec2(1, 0), 1, 0),
    textureLoad(t, vec2u(0, 1), 2i, 0u),
    textureLoad(t, vec2i(0), 0u, 1i),
    textureLoad(t, vec2(0), 2, 1),
  ));
}

@compute @workgroup_size(1)
fn queries() {
  put(vec4f(vec4(textureDimensions(t), textureDimensions(t, 1))));
  put(vec4f(vec4(textureNumLayers(t), textureNumLevels(t), 0, 0)));
}

@group(0) @binding(0) var t: texture_depth_2d;
@group(0) @binding(1) var s: sampler;
@group(0) @binding(2) var<storage, read_write> dst: array<vec4f>;
@group(0) @binding(3) var c: sampler_comparison;

var<private> cursor: u32;

fn put(value: vec4f) {
  dst[cursor] = value;
  cursor++;
}

// In texel (2, 0), which holds 0.3. The next level has 0.95 there.
const POINT = vec2f(0.6, 0.3);
// Between the texels that hold 0.1, 0.2, 0.5 and 0.6.
const CORNER = vec2f(0.25, 0.5);

// POINT at the first pixel, moving by `texels` a pixel. The level is then log2(texels).
fn across(p: vec4f, texels: f32) -> vec2f {
  return POINT + (p.xy - 0.5) * texels / vec2(4, 2);
}

@fragment
fn sample(@builtin(position) p: vec4f) {
  put(vec4(
    textureSample(t, s, across(p, 1)),
    textureSample(t, s, across(p, 2)),
    textureSample(t, s, across(p, 4)),
    textureSample(t, s, across(p, 1), vec2(-1, 1)),
  ));
}

@compute @workgroup_size(1)
fn level() {
  put(vec4(
    textureSampleLevel(t, s, POINT, 0),
    textureSampleLevel(t, s, POINT, 1i),
    textureSampleLevel(t, s, POINT, 2u),
    textureSampleLevel(t, s, POINT, 1, vec2(-1, 0)),
  ));
}

@fragment
fn compare(@builtin(position) p: vec4f) {
  put(vec4(
    textureSampleCompare(t, c, across(p, 1), 0.25),
    textureSampleCompare(t, c, across(p, 1), 0.35),
    textureSampleCompare(t, c, across(p, 2), 0.9),
    textureSampleCompare(t, c, across(p, 1), 0.55, vec2(-1, 1)),
  ));
}

@fragment
fn compare_level(@builtin(position) p: vec4f) {
  put(vec4(
    textureSampleCompareLevel(t, c, across(p, 2), 0.25),
    textureSampleCompareLevel(t, c, across(p, 2), 0.35),
    textureSampleCompareLevel(t, c, across(p, 2), 0.65, vec2(-1, 1)),
    textureSampleCompareLevel(t, c, across(p, 2), 0.55, vec2(-1, 1)),
  ));
}

@compute @workgroup_size(1)
fn filtered() {
  put(vec4(
    textureSampleCompareLevel(t, c, CORNER, 0.15),
    textureSampleCompareLevel(t, c, CORNER, 0.25),
    textureSampleCompareLevel(t, c, CORNER, 0.55),
    textureSampleCompareLevel(t, c, CORNER, 0.65),
  ));
}

@compute @workgroup_size(1)
fn gather() {
  put(textureGather(t, s, CORNER));
  put(textureGather(t, s, CORNER, vec2(2, 0)));
}

@compute @workgroup_size(1)
fn gather_compare() {
  put(textureGatherCompare(t, c, CORNER, 0.15));
  put(textureGatherCompare(t, c, CORNER, 0.75, vec2(2, 0)));
}

fn lit(map: texture_depth_2d, comparing: sampler_comparison, depth: f32) -> f32 {
  return textureSampleCompareLevel(map, comparing, POINT, depth);
}

@compute @workgroup_size(1)
fn both_ways() {
  let sampled = textureSampleLevel(t, s, POINT, 0);
  put(vec4(sampled, lit(t, c, 0.25), lit(t, c, 0.35), textureLoad(t, vec2(1, 0), 1)));
}

@compute @workgroup_size(1)
fn load() {
  put(vec4(
    textureLoad(t, vec2(3, 1), 0),
    textureLoad(t, vec2u(1, 0), 0i),
    textureLoad(t, vec2i(1, 0), 1u),
    textureLoad(t, vec2(0), 2),
  ));
}

@compute @workgroup_size(1)
fn queries() {
  put(vec4f(vec4(textureDimensions(t), textureDimensions(t, 1))));
  put(vec4f(vec4(textureNumLevels(t), 0, 0, 0)));
}

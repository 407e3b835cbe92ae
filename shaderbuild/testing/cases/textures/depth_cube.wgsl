@group(0) @binding(0) var t: texture_depth_cube;
@group(0) @binding(1) var s: sampler;
@group(0) @binding(2) var<storage, read_write> dst: array<vec4f>;
@group(0) @binding(3) var c: sampler_comparison;

var<private> cursor: u32;

fn put(value: vec4f) {
  dst[cursor] = value;
  cursor++;
}

// In texel (1, 0) of face 3.
const POINT = vec3f(0.4, -1, 0.4);

@fragment
fn sample(@builtin(position) p: vec4f) {
  // A pixel's step is 1.77 texels long, so the nearest level is 1.
  let moving = POINT - vec3(p.x - 0.5, 0, p.x - 0.5) * 1.25;
  let other = textureSample(t, s, vec3(-0.4, -0.4, 1));
  put(vec4(textureSample(t, s, POINT), other, textureSample(t, s, moving), 0));
}

@compute @workgroup_size(1)
fn level() {
  let other = textureSampleLevel(t, s, vec3(-1, -0.4, -0.4), 0u);
  put(vec4(textureSampleLevel(t, s, POINT, 0), textureSampleLevel(t, s, POINT, 1i), other, 0));
}

@fragment
fn compare() {
  let nearer = textureSampleCompare(t, c, POINT, 0.315);
  put(vec4(nearer, textureSampleCompare(t, c, POINT, 0.325), 0, 0));
}

@compute @workgroup_size(1)
fn compare_level() {
  let nearer = textureSampleCompareLevel(t, c, POINT, 0.315);
  put(vec4(nearer, textureSampleCompareLevel(t, c, POINT, 0.325), 0, 0));
}

@compute @workgroup_size(1)
fn gather() {
  put(textureGather(t, s, vec3(0, 0, 1)));
}

@compute @workgroup_size(1)
fn gather_compare() {
  put(textureGatherCompare(t, c, vec3(0, 0, 1), 0.415));
  put(textureGatherCompare(t, c, vec3(-1, 0, 0), 0.135));
}

@compute @workgroup_size(1)
fn queries() {
  put(vec4f(vec4(textureDimensions(t), textureDimensions(t, 1))));
  put(vec4f(vec4(textureNumLevels(t), 0, 0, 0)));
}

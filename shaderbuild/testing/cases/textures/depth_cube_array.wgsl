@group(0) @binding(0) var t: texture_depth_cube_array;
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
fn sample() {
  put(vec4(textureSample(t, s, POINT, 0i), textureSample(t, s, POINT, 1u), 0, 0));
}

@compute @workgroup_size(1)
fn level() {
  put(vec4(textureSampleLevel(t, s, POINT, 1, 0), textureSampleLevel(t, s, POINT, 0u, 1i), 0, 0));
}

@fragment
fn compare() {
  let first = textureSampleCompare(t, c, POINT, 0, 0.322);
  let second = textureSampleCompare(t, c, POINT, 1u, 0.322);
  put(vec4(first, second, textureSampleCompare(t, c, POINT, 1, 0.328), 0));
}

@compute @workgroup_size(1)
fn compare_level() {
  let first = textureSampleCompareLevel(t, c, POINT, 0, 0.322);
  let second = textureSampleCompareLevel(t, c, POINT, 1u, 0.322);
  put(vec4(first, second, textureSampleCompareLevel(t, c, POINT, 1, 0.328), 0));
}

@compute @workgroup_size(1)
fn gather() {
  put(textureGather(t, s, vec3(0, 0, 1), 1));
}

@compute @workgroup_size(1)
fn gather_compare() {
  put(textureGatherCompare(t, c, vec3(0, 0, 1), 0, 0.422));
  put(textureGatherCompare(t, c, vec3(0, 0, 1), 1u, 0.422));
}

@compute @workgroup_size(1)
fn queries() {
  put(vec4f(vec4(textureDimensions(t), textureDimensions(t, 1))));
  put(vec4f(vec4(textureNumLayers(t), textureNumLevels(t), 0, 0)));
}

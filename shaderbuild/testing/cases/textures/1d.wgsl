@group(0) @binding(0) var t: texture_1d<f32>;
@group(0) @binding(1) var s: sampler;
@group(0) @binding(2) var<storage, read_write> dst: array<vec4f>;

var<private> cursor: u32;

fn put(value: vec4f) {
  dst[cursor] = value;
  cursor++;
}

@fragment
fn sample() {
  put(textureSample(t, s, 0.7));
  put(textureSample(t, s, 0.2));
}

@compute @workgroup_size(1)
fn level() {
  put(textureSampleLevel(t, s, 11.25 / 16, 0));
}

@compute @workgroup_size(1)
fn load() {
  put(textureLoad(t, 5i, 0u));
  put(textureLoad(t, 15u, 0i));
}

@compute @workgroup_size(1)
fn queries() {
  put(vec4f(vec4(textureDimensions(t), textureDimensions(t, 0), textureNumLevels(t), 0)));
}

@group(0) @binding(0) var t: texture_external;
@group(0) @binding(1) var s: sampler;
@group(0) @binding(2) var<storage, read_write> dst: array<vec4f>;

var<private> cursor: u32;

fn put(value: vec4f) {
  dst[cursor] = value;
  cursor++;
}

@compute @workgroup_size(1)
fn load() {
  put(textureLoad(t, vec2i(5, 3)));
  put(textureLoad(t, vec2u(7, 0)));
  put(vec4f(vec4(textureDimensions(t), 0, 0)));
}

fn frame(video: texture_external, uv: vec2f) -> vec4f {
  return textureSampleBaseClampToEdge(video, s, uv);
}

@compute @workgroup_size(1)
fn sample() {
  put(frame(t, vec2(0, 1)));
  put(frame(t, vec2(5.25 / 8, 1.75 / 4)));
}

@compute @workgroup_size(1)
fn planes() {
  put(textureLoad(t, vec2(1, 0)));
  put(textureSampleBaseClampToEdge(t, s, vec2(0.6, 0.5)));
}

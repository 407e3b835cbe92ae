@group(0) @binding(0) var colors: texture_multisampled_2d<f32>;
@group(0) @binding(1) var counts: texture_multisampled_2d<u32>;
@group(0) @binding(2) var debts: texture_multisampled_2d<i32>;
@group(0) @binding(3) var depths: texture_depth_multisampled_2d;
@group(0) @binding(4) var<storage, read_write> dst: array<vec4f>;

struct Painted {
  @location(0) color: vec4f,
  @location(1) count: u32,
  @location(2) debt: i32,
  @builtin(frag_depth) depth: f32,
}

@fragment
fn paint(@builtin(position) p: vec4f, @builtin(sample_index) sample: u32) -> Painted {
  let pixel = floor(p.xy);
  let digits = dot(vec3(vec2u(pixel), sample), vec3(100, 10, 1));
  return Painted(vec4(pixel, f32(sample), 1), digits, -i32(digits), f32(digits) / 1000);
}

@compute @workgroup_size(1)
fn load_floats() {
  dst[0] = textureLoad(colors, vec2i(2, 1), 3u);
  dst[1] = textureLoad(colors, vec2u(1, 0), 2i);
}

@compute @workgroup_size(1)
fn load_integers() {
  dst[0] = vec4f(textureLoad(counts, vec2(2, 1), 3));
  dst[1] = vec4f(textureLoad(debts, vec2(1, 0), 2));
}

@compute @workgroup_size(1)
fn load_depths() {
  dst[0] = vec4(textureLoad(depths, vec2i(2, 1), 3u), textureLoad(depths, vec2u(1, 0), 2i), 0, 0);
}

@compute @workgroup_size(1)
fn queries() {
  dst[0] = vec4f(vec4(textureDimensions(colors), textureNumSamples(colors), 0));
  dst[1] = vec4f(vec4(textureDimensions(depths), textureNumSamples(depths), 0));
}

@compute @workgroup_size(1)
fn out_of_range() {
  // Any texel of the texture is allowed, and so are (0, 0, 0, 0) and (0, 0, 0, 1).
  for (var i = 0; i < 4; i++) {
    let texel = textureLoad(colors, vec2(2, 1), array(-1, 4, 1000, 0x7fffffff)[i]);
    dst[0][i] = f32(all(texel == clamp(round(texel), vec4(), vec4(2, 1, 3, 1))));
  }
}

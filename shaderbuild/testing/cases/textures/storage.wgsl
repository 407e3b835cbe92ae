@group(0) @binding(0) var line: texture_storage_1d<rgba32float, write>;
@group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(2) var layers: texture_storage_2d_array<r32uint, write>;
@group(0) @binding(3) var volume: texture_storage_3d<r32sint, write>;
@group(0) @binding(4) var<storage, read_write> dst: array<vec4f>;
@group(1) @binding(0) var line_in: texture_storage_1d<rgba16float, read>;
@group(1) @binding(1) var image_in: texture_storage_2d<rgba8snorm, read>;
@group(1) @binding(2) var layers_in: texture_storage_2d_array<rgba16uint, read>;
@group(1) @binding(3) var volume_in: texture_storage_3d<rgba32sint, read>;

@compute @workgroup_size(1)
fn store_1d() {
  textureStore(line, 2i, vec4(1, -2, 3.5, 4));
  textureStore(line, 1u, vec4(5, 6, 7, 8));
}

@compute @workgroup_size(1)
fn store_2d() {
  textureStore(image, vec2i(1, 0), vec4(0.2, 0.4, -1, 2));
  textureStore(image, vec2u(0, 1), vec4(1, 0.6, 0.8, 0));
}

@compute @workgroup_size(1)
fn store_2d_array() {
  textureStore(layers, vec2i(1, 0), 2u, vec4(0xffffffff, 1, 2, 3));
  textureStore(layers, vec2u(0, 0), 1i, vec4(7));
}

@compute @workgroup_size(1)
fn store_3d() {
  textureStore(volume, vec3i(1, 0, 1), vec4(-16777217));
  textureStore(volume, vec3u(1, 1, 0), vec4(9));
}

@compute @workgroup_size(1)
fn load() {
  dst[0] = textureLoad(line_in, 3);
  dst[1] = textureLoad(image_in, vec2u(1, 0));
  dst[2] = vec4f(textureLoad(layers_in, vec2i(3, 2), 1u));
  dst[3] = vec4f(textureLoad(volume_in, vec3(1, 2, 3)));
}

@compute @workgroup_size(1)
fn queries() {
  dst[0] = vec4f(vec4(textureDimensions(line), textureDimensions(image), 0));
  dst[1] = vec4f(vec4(textureDimensions(layers), textureNumLayers(layers), 0));
  dst[2] = vec4f(vec4(textureDimensions(volume), 0));
}

@compute @workgroup_size(1)
fn read_queries() {
  dst[0] = vec4f(vec4(textureDimensions(line_in), textureDimensions(image_in), 0));
  dst[1] = vec4f(vec4(textureDimensions(layers_in), textureNumLayers(layers_in), 0));
  dst[2] = vec4f(vec4(textureDimensions(volume_in), 0));
}

@group(2) @binding(0) var both: texture_storage_2d<r32float, read_write>;

@compute @workgroup_size(4)
fn rotate(@builtin(local_invocation_index) i: u32) {
  let own = textureLoad(both, vec2(i, 0));
  textureStore(both, vec2(i, 0), own * 10);
  textureBarrier();
  let next = textureLoad(both, vec2((i + 1) % 4, 0));
  textureBarrier();
  textureStore(both, vec2(i, 0), own + next);
}

@compute @workgroup_size(1)
fn swap() {
  let first = textureLoad(both, vec2(0, 0));
  textureStore(both, vec2(0, 0), textureLoad(both, vec2(1, 0)));
  textureStore(both, vec2(1, 0), first);
}

@group(3) @binding(0) var halves: texture_storage_2d<rgba16float, write>;
@group(3) @binding(1) var bytes: texture_storage_2d<rgba8sint, write>;
@group(3) @binding(2) var pairs: texture_storage_2d<rg32float, write>;
@group(3) @binding(3) var normals: texture_storage_2d<rgba8snorm, write>;

@compute @workgroup_size(1)
fn formats() {
  textureStore(halves, vec2(0), vec4(0.5, -2048, 65504, 0.25));
  textureStore(bytes, vec2(0), vec4(-128, 127, -1, 5));
  textureStore(pairs, vec2(0), vec4(1.5, -3, 8, 9));
  textureStore(normals, vec2(0), vec4(-4, 4, 0, 1));
}

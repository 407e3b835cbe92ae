@group(0) @binding(0) var unsigned: texture_2d<u32>;
@group(0) @binding(1) var signed: texture_2d<i32>;
@group(0) @binding(2) var volume: texture_3d<i32>;
@group(0) @binding(3) var layers: texture_2d_array<u32>;
@group(0) @binding(4) var s: sampler;
@group(1) @binding(0) var<storage, read_write> dst_u: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> dst_i: array<vec4i>;

@compute @workgroup_size(1)
fn load() {
  dst_u[0] = textureLoad(unsigned, vec2(1, 0), 0);
  dst_u[1] = textureLoad(unsigned, vec2(0, 1), 0);
  dst_i[0] = textureLoad(signed, vec2(1, 0), 0);
}

@compute @workgroup_size(1)
fn load_deep() {
  dst_i[0] = -textureLoad(volume, vec3(1, 0, 3), 1);
  dst_u[0] = textureLoad(layers, vec2(0, 1), 2, 1);
}

@compute @workgroup_size(1)
fn gather() {
  dst_u[0] = textureGather(0, unsigned, s, vec2(0.5));
  dst_u[1] = textureGather(3, unsigned, s, vec2(0.5));
  dst_i[0] = textureGather(1, signed, s, vec2(0.5));
}

@group(0) @binding(0) var<uniform> far: vec4i;
@group(0) @binding(1) var<storage, read_write> dst: vec2f;
@group(1) @binding(0) var line: texture_1d<f32>;
@group(1) @binding(1) var image: texture_2d<f32>;
@group(1) @binding(2) var layers: texture_2d_array<u32>;
@group(1) @binding(3) var volume: texture_3d<i32>;
@group(1) @binding(4) var depths: texture_depth_2d_array;
@group(1) @binding(5) var stored: texture_storage_2d_array<rgba32float, read>;

fn count(texel: vec4f) {
  let blank = all(texel.rgb == vec3()) && (texel.a == 0 || texel.a == 1);
  dst.x += f32(blank || all(texel == vec4(7)));
}

@compute @workgroup_size(1)
fn load_1d() {
  for (var i = 0; i < 4; i++) {
    count(textureLoad(line, far[i], 0));
    count(textureLoad(line, u32(far[i]), 0));
    count(textureLoad(line, 0, far[i]));
  }
  dst.y = textureLoad(line, far.y - 1, 0).r;
}

@compute @workgroup_size(1)
fn load_2d() {
  for (var i = 0; i < 4; i++) {
    count(textureLoad(image, vec2(far[i], 0), 0));
    count(textureLoad(image, vec2u(0, u32(far[i])), 1));
    count(textureLoad(image, vec2(0), far[i]));
  }
  count(textureLoad(image, vec2(far.y - 1), 2));
  dst.y = textureLoad(image, vec2(far.y - 1), 0).r;
}

@compute @workgroup_size(1)
fn load_2d_array() {
  for (var i = 0; i < 4; i++) {
    count(vec4f(textureLoad(layers, vec2(far[i]), 0, 0)));
    count(vec4f(textureLoad(layers, vec2(0), far[i], 1)));
    count(vec4f(textureLoad(layers, vec2(0), u32(far[i]), u32(far[i]))));
  }
  dst.y = f32(textureLoad(layers, vec2(1), far.y - 1, 1).r);
}

@compute @workgroup_size(1)
fn load_3d() {
  for (var i = 0; i < 4; i++) {
    count(vec4f(textureLoad(volume, vec3(0, 0, far[i]), 1)));
    count(vec4f(textureLoad(volume, vec3(1), far[i])));
  }
  dst.y = f32(textureLoad(volume, vec3(far.y - 1), 0).r);
}

@compute @workgroup_size(1)
fn load_depth() {
  for (var i = 0; i < 4; i++) {
    count(vec4(8 * textureLoad(depths, vec2(far[i], 0), 0, 0)));
    count(vec4(8 * textureLoad(depths, vec2(0), far[i], 0)));
    count(vec4(8 * textureLoad(depths, vec2(0), 0, far[i])));
  }
  dst.y = 8 * textureLoad(depths, vec2(far.y - 1), 3, 0);
}

@compute @workgroup_size(1)
fn load_storage() {
  for (var i = 0; i < 4; i++) {
    count(textureLoad(stored, vec2(0, far[i]), 0));
    count(textureLoad(stored, vec2(0), far[i]));
  }
  dst.y = textureLoad(stored, vec2(far.y - 1), 3).r;
}

@group(1) @binding(6) var written: texture_storage_2d_array<r32uint, write>;

@compute @workgroup_size(1)
fn store() {
  textureStore(written, vec2(1, 0), 0, vec4(5));
  for (var i = 0; i < 4; i++) {
    textureStore(written, vec2(far[i], 0), 0, vec4(9));
    textureStore(written, vec2u(1, u32(far[i])), 1, vec4(9));
    textureStore(written, vec2(1), far[i], vec4(9));
  }
}

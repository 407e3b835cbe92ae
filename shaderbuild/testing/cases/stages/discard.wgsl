@group(0) @binding(0) var<storage, read_write> marks: array<u32, 4>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;

fn pixel(p: vec4f) -> u32 {
  return u32(p.y) * 2 + u32(p.x);
}

struct Deep { @location(0) color: u32, @builtin(frag_depth) depth: f32 }

@fragment
fn outputs(@builtin(position) p: vec4f) -> Deep {
  if pixel(p) == 1 {
    discard;
  }
  return Deep(1, 0.25);
}

@fragment
fn stores(@builtin(position) p: vec4f) {
  let i = pixel(p);
  marks[i] = 1;
  if i == 1 || i == 2 {
    discard;
  }
  marks[i] = 2;
}

@fragment
fn atomics(@builtin(position) p: vec4f) {
  if pixel(p) == 1 {
    discard;
  }
  atomicAdd(&total, array(1u, 10, 100, 1000)[pixel(p)]);
}

@group(0) @binding(2) var<storage, read_write> slots: array<atomic<i32>, 4>;

@fragment
fn exchange(@builtin(position) p: vec4f) {
  if pixel(p) == 0 {
    discard;
  }
  // An exchange may fail for no reason, so it is tried again, but not for ever in a helper.
  for (var tries = 0; tries < 16; tries++) {
    if atomicCompareExchangeWeak(&slots[pixel(p)], 5, 6).exchanged {
      break;
    }
  }
}

@group(0) @binding(3) var image: texture_storage_2d<r32uint, write>;

@fragment
fn texels(@builtin(position) p: vec4f) {
  if pixel(p) == 2 {
    discard;
  }
  textureStore(image, vec2u(p.xy), vec4(4));
}

fn checked(i: u32) -> u32 {
  if i == 3 {
    discard;
  }
  return i + 10;
}

fn mark(i: u32, value: u32) {
  marks[i] = value;
}

@fragment
fn in_function(@builtin(position) p: vec4f) -> @location(0) u32 {
  let value = checked(pixel(p));
  mark(pixel(p), value);
  return value;
}

@fragment
fn in_loop(@builtin(position) p: vec4f) {
  for (var turn = 0u; turn < 3; turn++) {
    switch pixel(p) - turn {
      case 0: { discard; }
      default: {}
    }
    marks[pixel(p)]++;
  }
}

fn drop() -> bool {
  discard;
  return true;
}

@fragment
fn skipped(@builtin(position) p: vec4f) -> @location(0) u32 {
  return 5 + u32(pixel(p) == 0 && drop());
}

@group(0) @binding(4) var<uniform> values: vec4f;

@fragment
fn derivatives(@builtin(position) p: vec4f) -> @location(0) vec2f {
  if pixel(p) != 0 {
    discard;
  }
  let value = values[pixel(p)];
  return vec2(dpdxFine(value), dpdyFine(value));
}

@fragment
fn longer_loop(@builtin(position) p: vec4f) -> @location(0) vec2f {
  if pixel(p) != 0 {
    discard;
  }
  var value = 0.0;
  for (var i = 0u; i < pixel(p); i++) {
    value += 7 - 3 * f32(i);
  }
  return vec2(dpdxFine(value), dpdyFine(value));
}

@group(1) @binding(0) var t: texture_2d<f32>;
@group(1) @binding(1) var s: sampler;

@fragment
fn sampling(@builtin(position) p: vec4f) -> @location(0) vec4f {
  var uv = vec2f();
  if pixel(p) != 3 {
    discard;
  }
  for (var i = 0; i < 2; i++) {
    uv += p.xy / 8;
  }
  return textureSample(t, s, uv);
}

@fragment
fn edge_helpers(@builtin(position) p: vec4f) -> @location(0) f32 {
  atomicAdd(&total, 1);
  return dpdx(2 * p.x);
}

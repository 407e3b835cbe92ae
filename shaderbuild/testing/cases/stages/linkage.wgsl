struct Written {
  @location(5) e: vec2f,
  @location(0) a: vec3f,
  @builtin(position) position: vec4f,
  @location(3) @interpolate(flat) c: vec2i,
  @location(1) b: f32,
  @location(4) @interpolate(flat) d: u32,
  @location(9) f: vec4f,
}

fn cover(i: u32) -> vec4f {
  return vec4(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0.5, 1);
}

@vertex
fn write_all(@builtin(vertex_index) i: u32) -> Written {
  return Written(vec2(8, 9), vec3(1, 2, 3), cover(i), vec2(-5, 6), 4, 7, vec4(10, 11, 12, 13));
}

@fragment
fn same(v: Written) -> @location(0) vec4f {
  let digits = vec3f(100, 10, 1);
  let second = vec3(v.b, f32(v.c.x), f32(v.c.y));
  let third = vec3(f32(v.d), v.e);
  return vec4(dot(v.a, digits), dot(second, digits), dot(third, digits), v.f.x * 100 + v.f.w);
}

struct Shuffled {
  @location(1) a: f32,
  @location(9) b: vec4f,
  @location(0) e: vec3f,
  @location(5) f: vec2f,
}

@fragment
fn shuffled(v: Shuffled) -> @location(0) vec4f {
  return vec4(v.b.w, v.a, v.f.y, v.e.y);
}

@fragment
fn last(@location(9) f: vec4f) -> @location(0) vec4f {
  return f;
}

@fragment
fn middle(
  @location(4) @interpolate(flat) d: u32,
  @location(3) @interpolate(flat) c: vec2i,
) -> @location(0) vec4i {
  return vec4(i32(d), c, 0);
}

@fragment
fn unused(v: Written) -> @location(0) vec2f {
  return v.e;
}

struct Low { @location(0) a: vec3f, @builtin(front_facing) front: bool }
struct High { @builtin(position) position: vec4f, @location(5) e: vec2f }

@fragment
fn mixed(
  high: High,
  @location(1) b: f32,
  low: Low,
  @location(4) @interpolate(flat) d: u32,
) -> @location(0) vec4f {
  return vec4(low.a.z, b, high.e.x + high.position.x, f32(d) + f32(low.front));
}

struct Far { @location(15) far: vec4f, @builtin(position) position: vec4f }

@vertex
fn write_far(@builtin(vertex_index) i: u32) -> Far {
  return Far(vec4(1, 2, 3, 4), cover(i));
}

@fragment
fn read_far(@location(15) far: vec4f) -> @location(0) vec4f {
  return far;
}

struct Bits {
  @builtin(position) position: vec4f,
  @location(0) @interpolate(flat) unsigned: vec2u,
  @location(1) @interpolate(flat) signed: vec2i,
}

@vertex
fn write_bits(@builtin(vertex_index) i: u32) -> Bits {
  return Bits(cover(i), vec2(0x7f800001, 0xffffffff), vec2(1, -0x80000000));
}

@fragment
fn read_bits(v: Bits) -> @location(0) vec4u {
  return vec4(v.unsigned, vec2u(v.signed));
}

@vertex
fn write_some(@builtin(vertex_index) i: u32) -> Written {
  var out: Written;
  out.position = cover(i);
  out.b = 4;
  out.f.z = 12;
  if i < 3 {
    return out;
  }
  out.b = 99;
  return out;
}

@fragment
fn read_some(v: Written) -> @location(0) vec4f {
  return vec4(v.a.x, v.b, v.f.y, v.f.z);
}

@group(0) @binding(0) var<storage, read_write> kept: Written;

fn doubled(v: Written) -> Written {
  var result = v;
  result.b *= 2;
  return result;
}

@fragment
fn keep(v: Written) {
  kept = doubled(v);
}

struct Named {
  @location(1) SV_Position: f32,
  @location(5) gl_FragCoord: vec2f,
  @location(0) TEXCOORD1: vec3f,
}

@fragment
fn main(input: Named) -> @location(0) vec4f {
  let output = vec4(input.SV_Position, input.gl_FragCoord, input.TEXCOORD1.z);
  return output;
}

struct Targets { @location(3) ids: vec2u, @location(0) shade: vec4f, @location(1) debt: i32 }

@fragment
fn targets(v: Written) -> Targets {
  return Targets(vec2(v.d, 4000000000), vec4(v.a, v.b), v.c.x);
}

@group(0) @binding(0) var<storage, read_write> dst: array<vec4i>;

struct Short { a: i16, b: u16, c: u16, d: i16, three: vec3<i16>, tail: u16 }
var<immediate> short: Short;

@compute @workgroup_size(1)
fn sixteen() {
  dst[0] = vec4(i32(short.a), i32(short.b), i32(short.c), i32(short.d));
  dst[1] = vec4(vec3i(short.three), i32(short.tail));
}

struct Long { lead: u32, a: u64, b: i64, three: vec3<u64> }
var<immediate> long: Long;

@compute @workgroup_size(1)
fn sixty_four() {
  dst[0] = vec4(i32(long.a >> 32), i32(long.a), i32(long.b >> 32), i32(long.b));
  dst[1] = vec4(vec2i(long.three.xy), i32(long.three[long.lead] >> 32), i32(long.three.z));
}

struct Doubles { lead: i32, a: f64, pair: vec2<f64> }
var<immediate> doubles: Doubles;

@compute @workgroup_size(1)
fn floats() {
  let picked = doubles.pair[doubles.lead];
  dst[0] = vec4(i32(doubles.a * 2), i32(doubles.pair.x), i32(picked * 4), doubles.lead);
}

@group(0) @binding(0) var<uniform> n: u32;
@group(0) @binding(1) var<storage, read_write> dst: vec4u;

struct Pair { first: u32, rest: array<u32, 2> }
var<private> table: array<u32, 2>;

fn by_name(before: array<u32, 2>) -> u32 {
  table[n] = 9;
  return before[n];
}

fn by_pointer(before: Pair, original: ptr<function, Pair>) -> u32 {
  (*original).rest[n] = 9;
  return before.rest[n];
}

@compute @workgroup_size(1)
fn main() {
  table = array(n, n + 1);
  var pair = Pair(3, array(4, n + 4));
  dst = vec4(by_name(table), table[n], by_pointer(pair, &pair), pair.rest[n]);
}

@group(0) @binding(0) var<uniform> n: i32;
@group(0) @binding(1) var<storage, read_write> dst: i32;
override stuck = true;

@compute @workgroup_size(1)
fn main() {
  if n < 0 {
    while stuck {
      dst++;
    }
  }
  dst = n + 1;
}

@group(0) @binding(0) var<uniform> n: i32;
@group(0) @binding(1) var<storage, read_write> dst: array<i32, 4>;
@group(0) @binding(2) var unread: texture_2d<f32>;

fn note(i: i32) -> i32 {
  dst[i] = n * (i + 1);
  return i;
}

@compute @workgroup_size(1)
fn phony() {
  _ = note(0);
  _ = array(note(1), note(2))[0] + 1;
  _ = unread;
  _ = &dst;
}

@compute @workgroup_size(1)
fn carried() {
  var i = 0;
  loop {
    let doubled = i * 2;
    if i % 2 == 1 {
      continue;
    }
    dst[2]++;
    continuing {
      dst[0] += doubled;
      i++;
      break if i == n;
    }
  }
  dst[1] = i;
}

@compute @workgroup_size(1)
fn guarded() {
  dst[3] = 7;
  dst[0] = i32(n > 1 || dst[n * 100] == 0);
  dst[1] = i32(n > 3 && 10 / (n - 2) == 10);
  dst[2] = i32(n > 1 && (n < 0 || dst[3] == 7));
}

@group(0) @binding(0) var<uniform> n: i32;
@group(0) @binding(1) var<storage, read_write> dst: array<i32, 4>;

fn first_square_above(limit: i32) -> i32 {
  var i = 0;
  loop {
    i++;
    switch i32(i * i > limit) {
      case 0: { continue; }
      default: { return i; }
    }
  }
}

fn tens(i: i32) -> i32 {
  switch i {
    case 1, 2: { return 20; }
    default: { return 30; }
  }
}

fn next_even(start: i32) -> i32 {
  var i = start;
  loop {
    if i % 2 == 0 {
      return i;
    }
    continuing {
      let step = n;
      i += step;
    }
  }
}

@compute @workgroup_size(1)
fn returns() {
  dst = array(first_square_above(n * 3), tens(n - 1), tens(n), next_even(n));
}

@group(0) @binding(0) var<uniform> far: vec4i;
@group(0) @binding(1) var<storage, read_write> dst: array<u32, 2>;
var<workgroup> before: array<u32, 4>;
var<workgroup> middle: array<u32, 4>;
var<workgroup> after: array<u32, 4>;

fn fill() {
  for (var i = 0; i < 4; i++) {
    before[i] = 1;
    middle[i] = 2;
    after[i] = 10;
  }
}

// The index is not a constant, so that a compiler must keep the neighbours in memory.
fn neighbours() -> u32 {
  var sum = 0u;
  for (var i = 0; i < 4; i++) {
    sum += before[far[i] - 4] + after[far[i] - 4];
  }
  return sum;
}

@compute @workgroup_size(1)
fn store() {
  fill();
  for (var i = 0; i < 4; i++) {
    middle[far[i]] = 1000;
    middle[3 - far[i]] = 1000;
  }
  workgroupBarrier();
  dst = array(neighbours(), u32(middle[far.x - 3] != 0));
}

@compute @workgroup_size(1)
fn load() {
  fill();
  workgroupBarrier();
  dst[0] = neighbours();
  for (var i = 0; i < 4; i++) {
    dst[1] += u32((middle[far[i]] | 2) == 2) + u32((middle[3 - far[i]] | 2) == 2);
  }
}

@compute @workgroup_size(1)
fn locals() {
  var list = array(2u, 2, 2);
  var vector = vec3(2u);
  var matrix = mat2x2f(2, 2, 2, 2);
  for (var i = 0; i < 4; i++) {
    let index = far[i] * 100000000;
    dst[0] += u32((list[index] | 2) == 2) + u32((vector[index] | 2) == 2);
    dst[0] += u32((u32(matrix[index].x) | 2) == 2);
  }
  dst[1] = list[far.x - 2];
}

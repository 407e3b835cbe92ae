@id(7) override scale: i32 = 2;
override bias: f32;
override doubled = scale * 2;
override width = 1u;
override negate = false;

@group(0) @binding(0) var<storage, read_write> dst: array<f32, 4>;

@compute @workgroup_size(width)
fn main(@builtin(local_invocation_index) i: u32) {
  let value = f32(doubled * i32(i)) + bias;
  dst[i] = select(value, -value, negate);
}

enable subgroups;

fn value(p: vec4f) -> i32 {
  return 10 + i32(p.y) * 2 + i32(p.x);
}

@fragment
fn swaps(@builtin(position) p: vec4f) -> @location(0) vec4i {
  let e = value(p);
  return vec4(quadSwapX(e), quadSwapY(e), quadSwapDiagonal(e), e);
}

@fragment
fn lanes(
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_size) size: u32,
) -> @location(0) vec2u {
  return vec2(u32(lane < size && size >= 4), quadSwapX(lane) ^ lane);
}

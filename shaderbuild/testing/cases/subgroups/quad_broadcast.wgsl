enable subgroups;

fn value(p: vec4f) -> i32 {
  return 10 + i32(p.y) * 2 + i32(p.x);
}

@fragment
fn broadcast(@builtin(position) p: vec4f) -> @location(0) vec4f {
  let e = value(p);
  return vec4(f32(quadBroadcast(e, 1i)), f32(quadBroadcast(e, 2u)), quadBroadcast(p.xy, 3));
}

requires fragment_depth;

@fragment
fn greater(@builtin(position) p: vec4f) -> @builtin(frag_depth, greater) f32 {
  return p.z + p.x / 4;
}

@fragment
fn less(@location(0) u: f32) -> @builtin(frag_depth, less) f32 {
  return u / 2;
}

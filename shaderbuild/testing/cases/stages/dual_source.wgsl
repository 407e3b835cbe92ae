enable dual_source_blending;

struct Ordered {
  @location(0) @blend_src(0) color: vec4f,
  @location(0) @blend_src(1) weight: vec4f,
}

@fragment
fn ordered() -> Ordered {
  return Ordered(vec4(1, 2, 3, 4), vec4(0.5, 0.25, 1, 0));
}

struct Reversed {
  @location(0) @blend_src(1) weight: vec4f,
  @builtin(frag_depth) depth: f32,
  @location(0) @blend_src(0) color: vec4f,
}

@fragment
fn reversed() -> Reversed {
  return Reversed(vec4(1, 1, 1, 0.25), 0.125, vec4(1, 2, 3, 4));
}

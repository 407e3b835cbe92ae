@vertex
fn row(@builtin(vertex_index) i: u32) -> @builtin(position) @invariant vec4f {
  let column = i / 3;
  let corner = select(i % 3, 2 - i % 3, column % 2 == 1);
  let at = array(vec2f(0, -1), vec2f(1, -1), vec2f(0.5, 3))[corner];
  return vec4((at.x + f32(column)) / 2 - 1, at.y, 0.5, 1);
}

@fragment
fn facing(@builtin(front_facing) front: bool) -> @location(0) u32 {
  return select(2u, 1u, front);
}

struct Facing { @builtin(front_facing) front: bool }

@fragment
fn facing_in_struct(v: Facing) -> @location(0) u32 {
  return u32(v.front);
}

struct Deep { @location(0) color: u32, @builtin(frag_depth) depth: f32 }

@fragment
fn tested(@builtin(position) p: vec4f) -> Deep {
  return Deep(1, p.x / 4);
}

@fragment
fn clamped(@builtin(position) p: vec4f) -> @builtin(frag_depth) f32 {
  return p.x / 2 - 0.5;
}

@fragment
fn plain(@builtin(position) p: vec4f) -> @location(0) f32 {
  return p.z;
}

struct Masked { @location(0) color: u32, @builtin(sample_mask) mask: u32 }

@fragment
fn masked(@builtin(position) p: vec4f, @builtin(sample_mask) given: u32) -> Masked {
  return Masked(10 + given, u32(p.x));
}

@fragment
fn plain(@builtin(position) p: vec4f) -> @location(0) vec4f {
  let value = 3 * p.x - 5 * p.y;
  return vec4(dpdx(value), dpdy(value), dpdxCoarse(value), dpdyCoarse(value));
}

@fragment
fn fine(@builtin(position) p: vec4f) -> @location(0) vec2f {
  return vec2(dpdxFine(p.x * p.y), dpdyFine(p.x * p.y));
}

@fragment
fn width_fine(@builtin(position) p: vec4f) -> @location(0) f32 {
  return fwidthFine(-p.x * p.y);
}

@fragment
fn width(@builtin(position) p: vec4f) -> @location(0) vec4f {
  let value = vec2(3 * p.x - 5 * p.y, -2 * p.x + p.y);
  return vec4(fwidth(value), fwidthCoarse(value));
}

@fragment
fn ahead_of_branch(@builtin(position) p: vec4f) -> @location(0) f32 {
  var value = 3 * p.x;
  let slope = dpdx(value);
  if p.x + p.y < 1.5 {
    value = 100;
    return slope;
  }
  return -1;
}

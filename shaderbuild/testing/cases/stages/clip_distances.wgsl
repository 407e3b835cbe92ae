enable clip_distances;

fn corner(i: u32) -> vec2f {
  return vec2(f32(i & 1) * 8, f32(i & 2) * 2);
}

fn place(at: vec2f) -> vec4f {
  return vec4(at.x / 2 - 1, 1 - at.y, 0, 1);
}

@fragment
fn shade(@location(1) @interpolate(flat) mark: u32) -> @location(0) u32 {
  return mark;
}

struct One {
  @builtin(clip_distances) distances: array<f32, 1>,
  @builtin(position) position: vec4f,
  @location(1) @interpolate(flat) mark: u32,
}

@vertex
fn one(@builtin(vertex_index) i: u32) -> One {
  let at = corner(i);
  return One(array(at.x - 1), place(at), 7);
}

struct Five {
  @location(1) @interpolate(flat) mark: u32,
  @builtin(position) position: vec4f,
  @builtin(clip_distances) distances: array<f32, 5>,
}

@vertex
fn five(@builtin(vertex_index) i: u32) -> Five {
  let at = corner(i);
  return Five(7, place(at), array(at.y - 1, 1, 2, 3, 3 - at.x));
}

@group(0) @binding(0) var<uniform> planes: vec3u;

struct Eight {
  @builtin(position) position: vec4f,
  @builtin(clip_distances) distances: array<f32, 8>,
  @location(1) @interpolate(flat) mark: u32,
}

@vertex
fn eight(@builtin(vertex_index) i: u32) -> Eight {
  let at = corner(i);
  var out = Eight(place(at), array<f32, 8>(), 7);
  out.distances[planes.x] = at.x - 1;
  out.distances[planes.y] = 3 - at.x;
  out.distances[planes.z] = 1 - at.y;
  return out;
}

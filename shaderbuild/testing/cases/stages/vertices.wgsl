struct Point { @builtin(position) position: vec4f, @location(0) @interpolate(flat) seen: vec4i }

fn point(column: u32, row: u32, seen: vec4i) -> Point {
  return Point(vec4(f32(column % 2) - 0.5, 0.5 - f32(row % 2), 0, 1), seen);
}

@fragment
fn show(v: Point) -> @location(0) vec4i {
  return v.seen;
}

@vertex
fn indices(@builtin(instance_index) instance: u32, @builtin(vertex_index) vertex: u32) -> Point {
  return point(vertex, instance, vec4(i32(vertex), i32(instance), 0, 0));
}

@vertex
fn instance_alone(@builtin(instance_index) instance: u32) -> Point {
  return point(instance, instance, vec4(i32(instance)));
}

struct Indexed {
  @location(1) own: i32,
  @builtin(vertex_index) vertex: u32,
  @location(0) each: i32,
  @builtin(instance_index) instance: u32,
}

@vertex
fn with_data(v: Indexed) -> Point {
  return point(v.vertex, v.instance, vec4(i32(v.vertex), i32(v.instance), v.own, v.each));
}

@group(0) @binding(0) var<storage> pulled: array<vec4i>;

@vertex
fn pull(@builtin(vertex_index) vertex: u32) -> Point {
  return point(vertex, 0, pulled[vertex]);
}

struct Sparse { @location(3) idle: vec3f, @location(1) low: u32 }

@vertex
fn sparse(@location(15) high: vec2f, v: Sparse, @location(6) middle: i32) -> Point {
  return point(0, 0, vec4(i32(v.low), middle, vec2i(high)));
}

@vertex
fn narrow(
  @location(0) tint: vec4f,
  @location(1) steps: vec4i,
  @builtin(instance_index) row: u32,
) -> Point {
  return point(0, row, select(vec4i(round(tint * 255)), steps, row == 1));
}

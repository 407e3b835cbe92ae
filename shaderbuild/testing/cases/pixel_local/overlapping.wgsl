enable chromium_experimental_pixel_local;

struct Tile { digits: u32, debt: i32, level: f32 }
var<pixel_local> tile: Tile;

const WIDTHS = array(4, 1, 3, 2);

struct Layer { @builtin(position) position: vec4f, @location(0) @interpolate(flat) digit: u32 }

@vertex
fn layers(@builtin(vertex_index) i: u32, @builtin(instance_index) instance: u32) -> Layer {
  let edge = f32(WIDTHS[i / 3]) / 2 - 1;
  let at = array(vec2(edge, -8), vec2(edge, 8), vec2(edge - 8, 0))[i % 3];
  return Layer(vec4(at, 0.5, 1), i / 3 + 1 + instance * 5);
}

@fragment
fn in_order(v: Layer) {
  tile.digits = tile.digits * 10 + v.digit;
  tile.debt = tile.debt * 2 - i32(v.digit);
  tile.level = tile.level / 2 + f32(v.digit);
}

@fragment
fn append(@location(0) @interpolate(flat) digit: u32) {
  tile.digits = tile.digits * 10 + digit;
}

@fragment
fn resolve() -> @location(0) u32 {
  return tile.digits * 2;
}

@fragment
fn count() {
  tile.level += 1;
}

@fragment
fn returns(v: Layer) -> @location(0) u32 {
  tile.digits = tile.digits * 10 + v.digit;
  if v.digit % 2 == 0 {
    return v.digit * 10;
  }
  tile.debt++;
  return v.digit;
}

fn advanced(before: Tile, digit: u32) -> Tile {
  return Tile(before.digits * 10 + digit, -i32(before.digits), before.level + 1);
}

fn advance(digit: u32) {
  let whole = &tile;
  *whole = advanced(*whole, digit);
}

@fragment
fn functions(v: Layer) {
  advance(v.digit);
}

@fragment
fn discarding(v: Layer) {
  if v.digit == 3 {
    discard;
  }
  tile.digits = tile.digits * 10 + v.digit;
}

@fragment
fn many(v: Layer) {
  tile.debt += i32(v.digit == tile.digits + 5);
  tile.digits = v.digit;
  tile.level += 1;
}

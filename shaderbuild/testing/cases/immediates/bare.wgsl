@group(0) @binding(0) var<storage, read_write> words: vec4u;
@group(0) @binding(1) var<storage, read_write> floats: vec4f;

var<immediate> one: u32;

@compute @workgroup_size(1)
fn scalar() {
  words = vec4(one, one >> 1, 0, 0);
}

var<immediate> two: vec2i;

@compute @workgroup_size(1)
fn pair() {
  floats = vec4f(vec4(two % 4, 0, 0));
}

var<immediate> three: vec3f;

@compute @workgroup_size(1)
fn triple() {
  floats = vec4(three, three[u32(three.x)]);
}

var<immediate> square: mat4x4f;

@compute @workgroup_size(1)
fn matrix() {
  floats = square * vec4(1, 10, 100, 1000);
}

var<immediate> narrow: mat3x2f;

@compute @workgroup_size(1)
fn columns() {
  floats = vec4(narrow[u32(narrow[0].x)], narrow[2]);
}

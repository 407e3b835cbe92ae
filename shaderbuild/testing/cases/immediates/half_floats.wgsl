enable f16;

@group(0) @binding(0) var<storage, read_write> dst: array<vec4f>;

struct Scalars { a: f16, b: f16, c: f16, whole: f32, d: f16 }
var<immediate> scalars: Scalars;

@compute @workgroup_size(1)
fn read_scalars() {
  dst[0] = vec4(vec3f(vec3(scalars.a, scalars.b, scalars.c)), scalars.whole + f32(scalars.d));
}

struct Vectors { lead: f16, two: vec2h, three: vec3h, tail: f16, four: vec4h }
var<immediate> vectors: Vectors;

@compute @workgroup_size(1)
fn read_vectors() {
  dst[0] = vec4f(vec4(vectors.lead, vectors.two, vectors.three[u32(vectors.lead)]));
  dst[1] = vec4f(vec4(vectors.three, vectors.tail));
  dst[2] = vec4f(vectors.four);
}

struct Matrices { pick: u32, low: mat3x2h, tall: mat2x3h }
var<immediate> matrices: Matrices;

@compute @workgroup_size(1)
fn read_matrices() {
  let whole = matrices;
  dst[0] = vec4f(vec4(matrices.low[matrices.pick], whole.low * vec3(1, 2, 3)));
  dst[1] = vec4f(vec4(matrices.tall[matrices.pick], whole.tall[0].z));
}

var<immediate> alone: f16;

@compute @workgroup_size(1)
fn read_alone() {
  dst[0] = vec4(f32(alone));
}

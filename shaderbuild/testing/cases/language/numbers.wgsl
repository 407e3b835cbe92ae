@group(0) @binding(0) var<storage, read> src: vec4f;
@group(0) @binding(1) var<storage, read_write> dst: array<vec4f>;

@compute @workgroup_size(1)
fn falling() {
  let falling = smoothstep(src.xxx, src.yyy, vec3(src.z, src.w, -src.z));
  dst[0] = vec4(falling, smoothstep(src.y, src.x, src.z));
  dst[1] = vec4(smoothstep(vec2(4.0), vec2(0.0), src.zw), vec2(smoothstep(4, 0, src.z)));
}

@compute @workgroup_size(1)
fn crossed() {
  let n = vec4i(src);
  let unsigned = i32(clamp(0, u32(n.x), u32(n.y)));
  dst[0] = vec4f(vec4(clamp(n.zw, n.xx, n.yy), clamp(100, n.x, n.y), unsigned));
}

@compute @workgroup_size(1)
fn hyperbolic() {
  dst[0] = vec4(asinh(src.x), acosh(src.y), atanh(src.z), asinh(-src.x));
  dst[1] = vec4(sinh(src.w), cosh(src.w), tanh(src.w), tanh(-src.w));
}

@compute @workgroup_size(1)
fn argument_order() {
  let angle = atan2(-src.z, src.z);
  dst[0] = vec4(pow(src.x, src.y), angle, step(src.x, src.y), mix(src.x, src.y, src.w));
  dst[1] = vec4(fma(src.x, src.y, src.z), cross(vec3(src.x, 0, 0), vec3(0, src.y, 0)));
  let up = vec2(0, -src.z);
  dst[2] = vec4(reflect(src.xz, up), faceForward(up, src.xy, up));
}

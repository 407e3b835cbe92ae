@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;

fn mark(marked: texture_storage_2d<rgba8unorm, write>, pixel: vec2u) {
  textureStore(marked, vec2(1 - pixel.x, 0), vec4(f32(pixel.x) * 0.4, 0.2, 0, 1));
}

@fragment
fn store_in_fragment(@builtin(position) p: vec4f) {
  mark(image, vec2u(p.xy));
}

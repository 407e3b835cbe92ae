// What the viewer draws. Edit it while `shaderbuild watch` runs.

const TINT = vec3f(0.2, 0.6, 1.0);

struct Frame {
    seconds: f32,
}

var<immediate> frame: Frame;

@group(0) @binding(0) var checker: texture_2d<f32>;
@group(0) @binding(1) var tiled: sampler;

struct Screen {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Screen {
    let uv = vec2f(vec2(index & 2, (index & 1) * 2));
    return Screen(vec4f(uv * vec2(2, -2) + vec2(-1, 1), 0, 1), uv);
}

@fragment
fn shade(@location(0) uv: vec2f) -> @location(0) vec4f {
    let tile = textureSample(checker, tiled, uv * 4 + frame.seconds / 4).r;
    return vec4f(TINT * tile, 1);
}

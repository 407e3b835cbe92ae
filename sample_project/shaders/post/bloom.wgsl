// Bloom: keep what is bright at half size, then blur it along each axis in turn.

struct Bloom {
    threshold: f32,
    knee: f32,
}

override VERTICAL: bool = false;

const GROUP_SIZE = 32;
const RADIUS = 2;
const WEIGHTS = array(1.0 / 16, 4.0 / 16, 6.0 / 16, 4.0 / 16, 1.0 / 16);

@group(0) @binding(0) var<uniform> bloom: Bloom;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var glow: texture_storage_2d<rgba16float, write>;

var<workgroup> strip: array<vec3f, GROUP_SIZE + 2 * RADIUS>;

fn source_at(at: vec2i) -> vec3f {
    return textureLoad(source, clamp(at, vec2(0), vec2i(textureDimensions(source)) - 1), 0).rgb;
}

@compute @workgroup_size(8, 8)
fn keep_bright(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(glow)) {
        return;
    }
    var color = vec3f();
    for (var corner = 0; corner < 4; corner++) {
        color += source_at(vec2i(id.xy) * 2 + vec2(corner % 2, corner / 2)) / 4;
    }
    let peak = max(color.r, max(color.g, color.b));
    let kept = smoothstep(bloom.threshold, bloom.threshold + bloom.knee, peak);
    textureStore(glow, id.xy, vec4f(color * kept, 1));
}

// A workgroup blurs one strip: x runs along the blur, and y across it.
@compute @workgroup_size(GROUP_SIZE)
fn blur(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let start = vec2i(group.xy) * vec2(GROUP_SIZE, 1);
    for (var i = i32(lane); i < GROUP_SIZE + 2 * RADIUS; i += GROUP_SIZE) {
        let at = start + vec2(i - RADIUS, 0);
        strip[i] = source_at(select(at, at.yx, VERTICAL));
    }
    workgroupBarrier();

    var color = vec3f();
    for (var tap = 0u; tap <= 2 * RADIUS; tap++) {
        color += strip[lane + tap] * WEIGHTS[tap];
    }
    let along = vec2u(start) + vec2(lane, 0);
    let at = select(along, along.yx, VERTICAL);
    if all(at < textureDimensions(glow)) {
        textureStore(glow, at, vec4f(color, 1));
    }
}

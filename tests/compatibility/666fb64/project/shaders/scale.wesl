import tools::sums::twice;

struct Settings { offset: vec3f, count: u32 }
override FACTOR: f32 = 1;
@group(0) @binding(1) var<uniform> settings: Settings;
@group(1) @binding(2) var<storage, read_write> values: array<f32>;

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < settings.count {
        values[id.x] = values[id.x] * FACTOR + settings.offset.y;
        @if(TWICE) { values[id.x] = twice(values[id.x]); }
    }
}

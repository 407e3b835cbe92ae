// Each living spark is a round, glowing quad that faces the camera. Draw 4 vertices as a strip.

struct View {
    clip_from_world: mat4x4f,
    spark_size: vec2f,
}

@group(0) @binding(3) var<uniform> view: View;

struct Spark {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat) heat: f32,
}

@vertex
fn place_spark(
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) life: f32,
) -> Spark {
    let corner = vec2f(vec2(index & 1, index >> 1)) * 2 - 1;
    let reach = select(vec2f(), view.spark_size, life > 0);
    let center = view.clip_from_world * vec4f(position, 1);
    return Spark(center + vec4f(corner * reach, 0, 0), corner, saturate(life));
}

@fragment
fn shade_spark(spark: Spark) -> @location(0) vec4f {
    let strength = 1 - dot(spark.corner, spark.corner);
    if strength <= 0 {
        discard;
    }
    return vec4f(mix(vec3f(0.8, 0.1, 0), vec3f(1, 0.9, 0.5), spark.heat), 1) * strength;
}

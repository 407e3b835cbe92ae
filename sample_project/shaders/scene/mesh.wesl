// Instanced meshes, lit by a sun that casts shadows and by a few lamps.

import package::lib::shading::{falloff, reflected};

override LAMP_COUNT: u32 = 4;

const MAX_LAMPS = 4u;
const SHADOW_BIAS = 0.004;
const NORMAL_BIAS = 0.06;

struct Camera {
    clip_from_world: mat4x4f,
    position: vec3f,
}

struct Lamp {
    position: vec3f,
    radius: f32,
    color: vec3f,
}

struct Lighting {
    to_sun: vec3f,
    sun_color: vec3f,
    ambient: vec3f,
    shininess: f32,
    lamps: array<Lamp, MAX_LAMPS>,
}

@group(0) @binding(0) var<uniform> sun_from_world: mat4x4f;
@group(0) @binding(1) var<uniform> camera: Camera;
@group(0) @binding(2) var<uniform> lighting: Lighting;
@group(0) @binding(3) var shadow_map: texture_depth_2d;
@group(0) @binding(4) var shadow_sampler: sampler_comparison;

@group(1) @binding(0) var albedo_map: texture_2d<f32>;
@group(1) @binding(1) var albedo_sampler: sampler;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

struct Instance {
    @location(2) offset: vec3f,
    @location(3) scale: vec3f,
    @location(4) tint: vec4f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) @interpolate(flat) tint: vec4f,
}

@vertex
fn place_mesh(vertex: Vertex, instance: Instance) -> Surface {
    let position = vertex.position * instance.scale + instance.offset;
    let normal = normalize(vertex.normal / instance.scale);
    return Surface(camera.clip_from_world * vec4f(position, 1), position, normal, instance.tint);
}

// How much of the sun reaches a point, from 0 to 1.
fn sunlight_at(position: vec3f, normal: vec3f) -> f32 {
    let seen = sun_from_world * vec4f(position + normal * NORMAL_BIAS, 1);
    let uv = seen.xy * vec2f(0.5, -0.5) + 0.5;
    let depth = seen.z - SHADOW_BIAS;
    return shadow_at(uv, depth);
}

@if(!SOFT_SHADOWS)
fn shadow_at(uv: vec2f, depth: f32) -> f32 {
    return textureSampleCompareLevel(shadow_map, shadow_sampler, uv, depth);
}

@if(SOFT_SHADOWS)
fn shadow_at(uv: vec2f, depth: f32) -> f32 {
    let texel = 1 / vec2f(textureDimensions(shadow_map));
    var sum = 0.0;
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let at = uv + vec2f(vec2(x, y)) * texel;
            sum += textureSampleCompareLevel(shadow_map, shadow_sampler, at, depth);
        }
    }
    return sum / 9;
}

// The texture is projected along the axis that the surface faces most.
fn projected_uv(position: vec3f, normal: vec3f) -> vec2f {
    let facing = abs(normal);
    let sideways = select(position.xy, position.zy, facing.x > facing.z);
    return 0.25 * select(sideways, position.xz, facing.y > max(facing.x, facing.z));
}

@fragment
fn light_mesh(surface: Surface) -> @location(0) vec4f {
    let normal = normalize(surface.normal);
    let to_eye = normalize(camera.position - surface.position);
    let texel = textureSample(albedo_map, albedo_sampler, projected_uv(surface.position, normal));
    let albedo = texel.rgb * surface.tint.rgb;

    var color = albedo * lighting.ambient;
    let sun = lighting.sun_color * sunlight_at(surface.position, normal);
    color += sun * reflected(albedo, lighting.shininess, normal, to_eye, lighting.to_sun);
    for (var i = 0u; i < min(LAMP_COUNT, MAX_LAMPS); i++) {
        let lamp = lighting.lamps[i];
        let to_lamp = lamp.position - surface.position;
        let gap = length(to_lamp);
        if gap >= lamp.radius {
            continue;
        }
        let light = lamp.color * falloff(gap, lamp.radius);
        color += light * reflected(albedo, lighting.shininess, normal, to_eye, to_lamp / gap);
    }
    return vec4f(color, texel.a * surface.tint.a);
}

// The shadow pass: each mesh's depth, as the sun sees it. It needs no fragment shader.

@group(0) @binding(0) var<uniform> sun_from_world: mat4x4f;

@vertex
fn cast_shadow(
    @location(0) position: vec3f,
    @location(2) offset: vec3f,
    @location(3) scale: vec3f,
) -> @builtin(position) vec4f {
    return sun_from_world * vec4f(position * scale + offset, 1);
}

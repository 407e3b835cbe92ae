// How light leaves a surface, for any shader that imports it.

// Blinn-Phong. The directions are unit vectors, from the surface.
fn reflected(albedo: vec3f, shininess: f32, normal: vec3f, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let facing = saturate(dot(normal, to_light));
    let alignment = max(dot(normal, normalize(to_eye + to_light)), 1e-4);
    return (albedo + 0.25 * pow(alignment, shininess)) * facing;
}

// A lamp's light fades to nothing at its radius.
fn falloff(gap: f32, radius: f32) -> f32 {
    let left = saturate(1 - gap / radius);
    return left * left;
}

// Sparks fall and bounce. One that burns out puts its slot on the free list.

struct Particle {
    position: vec3f,
    life: f32,
    velocity: vec3f,
    bounces: u32,
}

struct Physics {
    gravity: vec3f,
    seconds: f32,
    restitution: f32,
}

struct FreeList {
    count: atomic<u32>,
    slots: array<u32>,
}

@group(0) @binding(0) var<uniform> physics: Physics;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(2) var<storage, read_write> free_list: FreeList;

fn advance(particle: ptr<function, Particle>) {
    particle.velocity += physics.gravity * physics.seconds;
    particle.position += particle.velocity * physics.seconds;
    if particle.position.y < 0 {
        particle.position.y *= -physics.restitution;
        particle.velocity.y *= -physics.restitution;
        particle.bounces++;
    }
    particle.life = max(particle.life - physics.seconds, 0);
}

@compute @workgroup_size(64)
fn simulate(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if slot >= arrayLength(&particles) || particles[slot].life <= 0 {
        return;
    }
    var particle = particles[slot];
    advance(&particle);
    particles[slot] = particle;
    if particle.life == 0 {
        free_list.slots[atomicAdd(&free_list.count, 1)] = slot;
    }
}

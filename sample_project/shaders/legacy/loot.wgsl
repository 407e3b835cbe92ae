// Share each chest's coins among the party that opened it.

struct Chest {
    coins: u32,
    players: u32,
    share: u32,
    left_over: u32,
}

@group(0) @binding(0) var<storage, read_write> chests: array<Chest>;

@compute @workgroup_size(4)
fn share_loot(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&chests) {
        let chest = &chests[id.x];
        chest.share = chest.coins / chest.players;
        chest.left_over = chest.coins % chest.players;
    }
}

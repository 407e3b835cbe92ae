// The HLSL that the game had before loot.wgsl. loot.test.toml holds the two to the same results.

struct Chest {
    uint coins;
    uint players;
    uint share;
    uint left_over;
};

RWStructuredBuffer<Chest> chests : register(u0);

[numthreads(4, 1, 1)]
void share_loot(uint3 id : SV_DispatchThreadID) {
    uint count, stride;
    chests.GetDimensions(count, stride);
    if (id.x < count) {
        // WGSL divides by 1 in place of 0. Take `max` away, and the test fails.
        uint players = max(chests[id.x].players, 1u);
        chests[id.x].share = chests[id.x].coins / players;
        chests[id.x].left_over = chests[id.x].coins % players;
    }
}

"""The pack's C reader, under AddressSanitizer and UndefinedBehaviorSanitizer."""

import os

from native import STRICT, run, write

PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include "shaderbuild_pack.h"

/* Touch all that a pack gives, in a block of just its size. Returns whether it opened. */
static int survives(const unsigned char *bytes, size_t size) {
    unsigned char *copy = (unsigned char *)malloc(size ? size : 1);
    shaderbuild_pack pack;
    shaderbuild_artifact a;
    volatile size_t sum = 0;
    uint32_t index;
    int opened;
    memcpy(copy, bytes, size);
    opened = !shaderbuild_pack_open(&pack, copy, size);
    for (index = 0; shaderbuild_pack_get(&pack, index, &a); index++)
        sum = sum + strlen(a.source) + strlen(a.entry_point) + strlen(a.target) +
              strlen(a.variant) + strlen(a.stage) + strlen(a.format) + strlen(a.function) +
              strlen(a.hash) + strlen(a.reflection) + a.code[0] + a.code[a.code_size];
    shaderbuild_pack_find(&pack, "shaders/lit.wesl", "main", "d3d12", "WIDTH=1,,", &a);
    free(copy);
    return opened;
}

int main(void) {
    static unsigned char bytes[1 << 20];
    FILE *file = fopen("out/shaders.pack", "rb");
    size_t size = fread(bytes, 1, sizeof bytes, file), at;
    int bit, cut = 0, refused = 0;
    shaderbuild_pack pack;
    shaderbuild_artifact found;
    fclose(file);
    if (shaderbuild_pack_open(&pack, bytes, size)) return 1;
    for (at = 0; at < size; at++) cut += survives(bytes, at);
    for (at = 0; at < 32 + 120 * 3; at++) {
        for (bit = 0; bit < 8; bit++) {
            bytes[at] ^= (unsigned char)(1 << bit);
            refused += !survives(bytes, size);
            bytes[at] ^= (unsigned char)(1 << bit);
        }
    }
    if (shaderbuild_pack_find(&pack, "shaders/lit.wesl", "main", "d3d12", "WIDTH=4", &found))
        return 2;
    shaderbuild_pack_find(&pack, "shaders/lit.wesl", "main", "d3d12",
                          "WIDTH=4,SHADOWS=false", &found);
    printf("%u %d %d %s %s %u %d\n%s%s", pack.count, cut, refused > 1000, found.stage, found.hash,
           found.workgroup_size[0], found.stale, (const char *)found.code, found.reflection);
    return 0;
}
"""


def test_the_reader_gives_the_artifacts_and_survives_damage(game, built):
    write(game, {"main.c": PROGRAM})
    sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    run("gcc", "-std=c99", *STRICT, *sanitizers, "-O1", "-Iout", "main.c", "-o", "main", cwd=game)
    run("g++", "-std=c++11", *STRICT, "-fsyntax-only", "-Iout", "-xc++", "main.c", cwd=game)
    wanted = ("main", {"SHADOWS": False, "WIDTH": 4})
    (artifact,) = [each for each in built.artifacts if (each.entry_point, each.variant) == wanted]
    files = "".join(
        (built.output / path).read_text() for path in (artifact.path, artifact.reflection)
    )
    # Leak detection needs ptrace, which many containers forbid.
    printed = run("./main", cwd=game, env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})
    assert printed == f"10 0 1 compute {artifact.hash} 4 0\n{files}"

/* Reads a shaderbuild pack that is in memory. C99 or C++. It allocates nothing. MIT licence.
 *
 *     shaderbuild_pack pack;
 *     shaderbuild_artifact found;
 *     const char *error = shaderbuild_pack_open(&pack, bytes, size);
 *     if (!error && shaderbuild_pack_find(&pack, "shaders/lit.wesl", "main", "d3d12", "", &found))
 *         create_shader(found.code, found.code_size);
 */
#ifndef SHADERBUILD_PACK_H
#define SHADERBUILD_PACK_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct shaderbuild_pack {
    const unsigned char *bytes;
    uint32_t count, entry_size;
} shaderbuild_pack;

/* All of it points into the pack. A NUL follows each string, and `code` too. */
typedef struct shaderbuild_artifact {
    const char *source, *entry_point, *target, *variant, *stage, *format, *function, *hash;
    const unsigned char *code; /* At a multiple of 16 bytes from the pack's start. */
    size_t code_size;
    const char *reflection; /* JSON. */
    uint32_t workgroup_size[3];
    int stale;
    /* With `binding_preset`, what SDL3 asks for. Storage is read-only unless it says otherwise. */
    struct {
        uint32_t num_samplers, num_storage_textures, num_storage_buffers;
        uint32_t num_readwrite_storage_textures, num_readwrite_storage_buffers, num_uniform_buffers;
    } sdl3;
} shaderbuild_artifact;

enum { SHADERBUILD_PACK_HEADER = 32, SHADERBUILD_PACK_ENTRY = 120, SHADERBUILD_PACK_SPANS = 10 };

static inline uint32_t shaderbuild_pack_word(const unsigned char *bytes, size_t index) {
    const unsigned char *b = bytes + index * 4;
    return (uint32_t)b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

/* Checks every bound, so that no later call can leave the `size` bytes. Returns NULL, or else
 * says what is wrong and leaves `pack` empty. The bytes must stay as they are while it is used. */
static inline const char *shaderbuild_pack_open(shaderbuild_pack *pack, const void *data, size_t size) {
    const unsigned char *bytes = (const unsigned char *)data;
    uint32_t total, count, entry_size, index;
    size_t span;
    memset(pack, 0, sizeof *pack);
    if (size < SHADERBUILD_PACK_HEADER || memcmp(bytes, "SHDRPACK", 8) != 0)
        return "this is not a shader pack";
    if (shaderbuild_pack_word(bytes, 2) != 1) return "the shader pack is of another version";
    total = shaderbuild_pack_word(bytes, 3);
    count = shaderbuild_pack_word(bytes, 4);
    entry_size = shaderbuild_pack_word(bytes, 5);
    if (total > size) return "the shader pack is cut short";
    if (entry_size < SHADERBUILD_PACK_ENTRY ||
        SHADERBUILD_PACK_HEADER + (uint64_t)count * entry_size > total)
        return "the shader pack's table is damaged";
    for (index = 0; index < count; index++) {
        const unsigned char *entry = bytes + SHADERBUILD_PACK_HEADER + (size_t)index * entry_size;
        for (span = 0; span < SHADERBUILD_PACK_SPANS; span++) {
            uint64_t end = (uint64_t)shaderbuild_pack_word(entry, 2 * span) +
                           shaderbuild_pack_word(entry, 2 * span + 1);
            if (end >= total || bytes[end] != 0) return "an entry of the shader pack is damaged";
        }
        if (shaderbuild_pack_word(entry, 16) % 16) return "an entry of the shader pack is damaged";
    }
    pack->bytes = bytes;
    pack->count = count;
    pack->entry_size = entry_size;
    return NULL;
}

/* Returns 0 if `index` is not below `pack->count`. */
static inline int shaderbuild_pack_get(
    const shaderbuild_pack *pack, uint32_t index, shaderbuild_artifact *out) {
    const char *text = (const char *)pack->bytes;
    const unsigned char *entry;
    size_t axis;
    if (index >= pack->count) return 0;
    entry = pack->bytes + SHADERBUILD_PACK_HEADER + (size_t)index * pack->entry_size;
    out->source = text + shaderbuild_pack_word(entry, 0);
    out->entry_point = text + shaderbuild_pack_word(entry, 2);
    out->target = text + shaderbuild_pack_word(entry, 4);
    out->variant = text + shaderbuild_pack_word(entry, 6);
    out->stage = text + shaderbuild_pack_word(entry, 8);
    out->format = text + shaderbuild_pack_word(entry, 10);
    out->function = text + shaderbuild_pack_word(entry, 12);
    out->hash = text + shaderbuild_pack_word(entry, 14);
    out->code = pack->bytes + shaderbuild_pack_word(entry, 16);
    out->code_size = shaderbuild_pack_word(entry, 17);
    out->reflection = text + shaderbuild_pack_word(entry, 18);
    for (axis = 0; axis < 3; axis++) out->workgroup_size[axis] = shaderbuild_pack_word(entry, 20 + axis);
    out->stale = (int)(shaderbuild_pack_word(entry, 23) & 1);
    out->sdl3.num_samplers = shaderbuild_pack_word(entry, 24);
    out->sdl3.num_storage_textures = shaderbuild_pack_word(entry, 25);
    out->sdl3.num_storage_buffers = shaderbuild_pack_word(entry, 26);
    out->sdl3.num_readwrite_storage_textures = shaderbuild_pack_word(entry, 27);
    out->sdl3.num_readwrite_storage_buffers = shaderbuild_pack_word(entry, 28);
    out->sdl3.num_uniform_buffers = shaderbuild_pack_word(entry, 29);
    return 1;
}

/* Whether `all` has each NAME=value of `some`. */
static inline int shaderbuild_pack_has_pairs(const char *all, const char *some) {
    while (*some) {
        size_t length = strcspn(some, ",");
        const char *pair = all;
        while (strcspn(pair, ",") != length || memcmp(pair, some, length) != 0) {
            pair = strchr(pair, ',');
            if (!pair) return 0;
            pair++;
        }
        some += length + (some[length] == ',');
    }
    return 1;
}

/* `variant` is such as "SHADOWS=true,LIGHTS=4", in any order, or "". Returns 0 if none is. */
static inline int shaderbuild_pack_find(
    const shaderbuild_pack *pack, const char *source, const char *entry_point, const char *target,
    const char *variant, shaderbuild_artifact *out) {
    uint32_t index;
    for (index = 0; shaderbuild_pack_get(pack, index, out); index++) {
        if (strcmp(out->source, source) == 0 && strcmp(out->entry_point, entry_point) == 0 &&
            strcmp(out->target, target) == 0 && shaderbuild_pack_has_pairs(out->variant, variant) &&
            shaderbuild_pack_has_pairs(variant, out->variant))
            return 1;
    }
    memset(out, 0, sizeof *out);
    return 0;
}

#endif

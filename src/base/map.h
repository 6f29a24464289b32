/* A hash map from byte strings to pointers, in an arena. It remembers the order of insertion. */
#ifndef BERGY_BASE_MAP_H
#define BERGY_BASE_MAP_H

#include "base/buffer.h"

typedef struct bergy_map_entry {
    bergy_bytes key; /* Followed by a zero byte. */
    void *value;
    uint64_t hash;
} bergy_map_entry;

/** Start one as `{.arena = arena}`. To visit it, walk `entries`. */
typedef struct bergy_map {
    bergy_arena *arena;
    BERGY_VECTOR(bergy_map_entry) entries;
    uint32_t *slots; /* One more than an index into `entries`, or 0 when free. */
    size_t slot_count;
} bergy_map;

/** The bytes of an integer variable, as a key. */
#define BERGY_KEY(variable) ((bergy_bytes){(const uint8_t *)&(variable), sizeof(variable)})

/** NULL if the key is absent. */
void *bergy_map_get(const bergy_map *map, bergy_bytes key);
bool bergy_map_has(const bergy_map *map, bergy_bytes key);

/** Add or replace. The key is copied. Returns true if it was new. */
bool bergy_map_put(bergy_map *map, bergy_bytes key, const void *value);

#endif

#include "base/map.h"

#include <string.h>

enum {
    SLOT_COUNT_MIN = 16
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

static uint64_t hash_key(bergy_bytes key)
{
    uint64_t hash = key.size;
    uint64_t word;
    size_t at = 0;

    for (; key.size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, key.data + at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; at < key.size; at++)
        word = word << 8 | key.data[at];
    return mix(mix(hash, word), 0);
}

/* The slot that holds the key, or the free one where it belongs. */
static uint32_t *find_slot(const bergy_map *map, bergy_bytes key, uint64_t hash)
{
    for (size_t i = hash;; i++) {
        uint32_t *slot = &map->slots[i & (map->slot_count - 1)];
        if (*slot == 0)
            return slot;
        const bergy_map_entry *entry = &map->entries.items[*slot - 1];
        if (entry->hash == hash && bergy_bytes_equal(entry->key, key))
            return slot;
    }
}

static const bergy_map_entry *find_entry(const bergy_map *map, bergy_bytes key)
{
    uint32_t slot = map->slot_count ? *find_slot(map, key, hash_key(key)) : 0;
    return slot ? &map->entries.items[slot - 1] : NULL;
}

static void add_slots(bergy_map *map)
{
    size_t old_size = map->slot_count * sizeof *map->slots;
    map->slot_count = map->slot_count ? map->slot_count * 2 : SLOT_COUNT_MIN;
    size_t size = map->slot_count * sizeof *map->slots;
    map->slots = memset(bergy_arena_grow(map->arena, map->slots, old_size, size), 0, size);
    for (size_t i = 0; i < map->entries.count; i++) {
        const bergy_map_entry *entry = &map->entries.items[i];
        *find_slot(map, entry->key, entry->hash) = (uint32_t)(i + 1);
    }
}

void *bergy_map_get(const bergy_map *map, bergy_bytes key)
{
    const bergy_map_entry *entry = find_entry(map, key);
    return entry ? entry->value : NULL;
}

bool bergy_map_has(const bergy_map *map, bergy_bytes key)
{
    return find_entry(map, key) != NULL;
}

bool bergy_map_put(bergy_map *map, bergy_bytes key, const void *value)
{
    assert(map->entries.count < UINT32_MAX);
    if (map->entries.count * 2 >= map->slot_count)
        add_slots(map);

    uint64_t hash = hash_key(key);
    uint32_t *slot = find_slot(map, key, hash);
    if (*slot) {
        map->entries.items[*slot - 1].value = (void *)value;
        return false;
    }
    BERGY_PUSH(map->arena, &map->entries,
               (bergy_map_entry){bergy_bytes_copy(map->arena, key), (void *)value, hash});
    *slot = (uint32_t)map->entries.count;
    return true;
}

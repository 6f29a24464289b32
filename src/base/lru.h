/* Values by name, for all threads, within a size. The least recently used go first. */
#ifndef BERGY_BASE_LRU_H
#define BERGY_BASE_LRU_H

#include "base/arena.h"

typedef struct bergy_lru bergy_lru;

/** The newest value is kept even if it alone is larger than `capacity`. */
bergy_lru *bergy_lru_new(bergy_arena *arena, size_t capacity);

/** NULL, or a value that stays valid until `arena` is released, even if it is evicted. */
const void *bergy_lru_get(bergy_lru *lru, bergy_arena *arena, const char *key);

/** Add or replace `value`. It takes over `memory`, which holds the value, and lends it to `arena`.
 */
void bergy_lru_put(bergy_lru *lru, bergy_arena *arena, const char *key, const void *value,
                   bergy_arena *memory, size_t size);

void bergy_lru_remove(bergy_lru *lru, const char *key);

#endif

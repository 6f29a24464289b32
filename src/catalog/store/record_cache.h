/* Committed records that were used lately. They never change, so none goes stale. Thread-safe. */
#ifndef BERGY_CATALOG_STORE_RECORD_CACHE_H
#define BERGY_CATALOG_STORE_RECORD_CACHE_H

#include "base/buffer.h"

typedef struct bergy_record_cache bergy_record_cache;

/** It lives as long as `arena`, and holds 4 MiB at most. */
bergy_record_cache *bergy_record_cache_new(bergy_arena *arena);

/** `*out` is a copy in `arena`. */
bool bergy_record_cache_get(bergy_bytes *out, bergy_record_cache *cache, bergy_arena *arena,
                            int64_t number);
void bergy_record_cache_put(bergy_record_cache *cache, int64_t number, bergy_bytes body);
void bergy_record_cache_clear(bergy_record_cache *cache);

#endif

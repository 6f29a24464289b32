/*
 * Sparse local copies of remote files, in a folder of bounded size that processes share.
 *
 * A copy is as long as its file, but only the ranges that it records hold the file's bytes. Reading
 * any other part gives zeros or half-written data. $BERGY_CACHE_DIR and $BERGY_CACHE_SIZE set the
 * folder and its size. Handles exclude each other alike in one process and in several.
 */
#ifndef BERGY_STORAGE_CACHE_H
#define BERGY_STORAGE_CACHE_H

#include "storage/ranges.h"

/** One thread uses a handle at a time. */
typedef struct bergy_cache bergy_cache;

typedef struct bergy_cached {
    const char *path; /* Absolute, and never used again for another copy. */
    int64_t size;
    bergy_ranges ranges; /* Normalised. */
} bergy_cached;

/** The handle, and the copies that it pins, last until `arena` is released. */
bergy_status bergy_cache_open(bergy_cache **out, bergy_arena *arena, bergy_error *err);

/** `key` is any text that names one content for ever. Unless it is pinned, the copy may vanish. */
bool bergy_cache_find(bergy_cached *out, const bergy_cache *cache, bergy_arena *arena,
                      const char *key);

/** Keep a copy from eviction. False if it has already gone. */
bool bergy_cache_pin(bergy_cache *cache, const bergy_cached *copy);

/**
 * A pinned copy with room for the normalised `wanted`, in the handle's arena. Write those of them
 * that it lacks, then record them. If the cache has no room, the copy is the handle's own, and is
 * removed with it.
 */
bergy_status bergy_cache_reserve(bergy_cached *out, bergy_cache *cache, const char *key,
                                 int64_t file_size, const bergy_ranges *wanted, bergy_error *err);

/** Any thread may call this. */
bergy_status bergy_cache_write(const bergy_cached *copy, int64_t offset, bergy_bytes bytes,
                               bergy_error *err);

/** Make ranges that were wholly written durable, and then known to others. */
bergy_status bergy_cache_record(const bergy_cached *copy, const bergy_ranges *written,
                                bergy_error *err);

#endif

/*
 * The cache's folder: where it is, who may remove what, and how full it is.
 *
 * It holds copies, named KEY.GENERATION, their records, named KEY, and one file to lock. The locks
 * belong to open files, so a process that dies leaves none behind.
 */
#ifndef BERGY_STORAGE_CACHE_FOLDER_H
#define BERGY_STORAGE_CACHE_FOLDER_H

#include "base/buffer.h"

/* In hexadecimal digits. */
enum {
    BERGY_CACHE_KEY_SIZE = 40,
    BERGY_CACHE_GENERATION_SIZE = 16,
};

typedef struct bergy_cache_folder {
    const char *path;
    const char *lock_path;
    int64_t size_max;
    int lock;
} bergy_cache_folder;

/** It is closed with `arena`. */
bergy_status bergy_cache_folder_open(bergy_cache_folder *out, bergy_arena *arena, bergy_error *err);

/** Until it is closed, nothing evicts the copies whose names start with that key. */
bool bergy_cache_folder_pin(const bergy_cache_folder *folder, const char *key);

/** Copies are made, grown and evicted only between these two. */
bergy_status bergy_cache_folder_lock(const bergy_cache_folder *folder, bergy_error *err);
void bergy_cache_folder_unlock(const bergy_cache_folder *folder);

/** Count `size` more bytes as used, evicting the oldest copies. False if they don't fit. */
bool bergy_cache_folder_claim(const bergy_cache_folder *folder, int64_t size);

/** Report errno as a failure to use `path`. */
#define bergy_cache_fail(path, err) (bergy_cache_set_error(path, err), bergy_failure(err))
void bergy_cache_set_error(const char *path, bergy_error *err);

#endif

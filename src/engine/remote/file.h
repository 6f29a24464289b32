/* One remote Parquet file: which of its bytes a scan needs, and getting them into the cache. */
#ifndef BERGY_ENGINE_REMOTE_FILE_H
#define BERGY_ENGINE_REMOTE_FILE_H

#include "engine/scan/projection.h"
#include "engine/scan/relation.h"
#include "storage/cache.h"

/** Consecutive row groups, which are fetched and read together. */
typedef struct bergy_piece {
    int64_t first_row;
    int64_t row_count;
    bergy_ranges ranges; /* Normalised. The footer is among them. */
} bergy_piece;

typedef struct bergy_remote_file {
    const bergy_file_request *request;
    const bergy_task *task;
    const char *key; /* In the cache. */
    int64_t size;
    bergy_bytes end; /* Its last bytes, which hold the footer. */
    bergy_projection projection;
    BERGY_VECTOR(bergy_piece) pieces; /* At least one. */
} bergy_remote_file;

/** Read the footer, from the cache if it is there. With `starts_small`, piece 0 is one row group.
 */
bergy_status bergy_remote_file_open(bergy_remote_file *out, bergy_arena *arena,
                                    const bergy_file_request *request,
                                    const bergy_name_mapping *mapping, const bergy_task *task,
                                    bool starts_small, bergy_error *err);

/** The path of a pinned copy that has all that `request` needs; or NULL. It fetches nothing. */
const char *bergy_remote_file_cached(bergy_cache *cache, bergy_arena *arena,
                                     const bergy_file_request *request,
                                     const bergy_name_mapping *mapping, const bergy_task *task);

/** The path of a copy that has the piece, until `arena` is released. Any thread may call this. */
bergy_status bergy_remote_file_fetch(const char **out, bergy_arena *arena,
                                     const bergy_remote_file *file, const bergy_piece *piece,
                                     bergy_error *err);

#endif

/*
 * Metadata files by location, for all threads. Small tables are also kept as printed, which is all
 * that a REST client's load needs, and takes a twentieth of the memory.
 */
#ifndef BERGY_CATALOG_CACHE_H
#define BERGY_CATALOG_CACHE_H

#include "catalog/txn.h"
#include "format/metadata.h"
#include "format/view.h"

typedef struct bergy_cache bergy_cache;

/** What a metadata file holds: one of the two. */
typedef struct bergy_contents {
    const bergy_metadata *table;
    const bergy_view *view;
} bergy_contents;

/** A table's metadata as bergy_metadata_print() gives it, and two of its members. */
typedef struct bergy_printed_table {
    bergy_bytes json;
    const char *location;
    const char *uuid; /* May be NULL in v1. */
} bergy_printed_table;

bergy_cache *bergy_catalog_cache(const bergy_catalog *catalog);

/** `capacity` is in bytes of memory. The newest file is kept even if it alone is larger. */
bergy_cache *bergy_cache_new(bergy_arena *arena, bergy_io *io, size_t capacity);

/** The object's metadata, which stays valid until `arena` is released, even if it is evicted. */
bergy_status bergy_cache_load(bergy_contents *out, bergy_cache *cache, bergy_arena *arena,
                              const bergy_object *object, bergy_error *err);

/** The same for an object at the head of a ref, whose remote file the read cache may hold. */
bergy_status bergy_cache_load_current(bergy_contents *out, bergy_cache *cache, bergy_arena *arena,
                                      const bergy_object *object, bergy_error *err);

/** NULL if it is not kept, or if its file has gone. It stays valid until `arena` is released. */
const bergy_printed_table *bergy_cache_find_printed(bergy_cache *cache, bergy_arena *arena,
                                                    const char *file);
/** Keep a copy, unless it is large. */
void bergy_cache_keep_printed(bergy_cache *cache, const char *file,
                              const bergy_printed_table *table);

/** Keep a copy of metadata that was just stored in `size` bytes, in place of `previous` or NULL. */
void bergy_cache_replace(bergy_cache *cache, const char *previous, const bergy_metadata *metadata,
                         size_t size);

/** Read the object's metadata past the cache. `*size` is that of its text. */
bergy_status bergy_contents_read(bergy_contents *out, size_t *size, bergy_arena *arena,
                                 bergy_io *io, const bergy_object *object, bergy_error *err);

#endif

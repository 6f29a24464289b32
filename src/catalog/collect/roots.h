/* The roots of garbage collection: the states of tables and views that something still needs. */
#ifndef BERGY_CATALOG_COLLECT_ROOTS_H
#define BERGY_CATALOG_COLLECT_ROOTS_H

#include "catalog/cache.h"
#include "table/reachable.h"

#define BERGY_DAY_MS (INT64_C(24) * 60 * 60 * 1000)

typedef enum bergy_root_kind {
    BERGY_ROOT_BRANCH, /* A clone is a table on a branch, like any other. */
    BERGY_ROOT_TAG,
    BERGY_ROOT_STREAM,
    BERGY_ROOT_MERGE_BASE,
    BERGY_ROOT_DROPPED,
} bergy_root_kind;

typedef struct bergy_root {
    bergy_root_kind kind;
    const char *ref;              /* For a merge base, one of the branches that need it. */
    const char *commit_id;        /* Where `object` was found. NULL on a REST catalog. */
    const bergy_object *object;   /* A table or view. */
    const bergy_object *stream;   /* These two are set for a stream, */
    const bergy_snapshot *offset; /* which needs no other snapshot of the table. */
} bergy_root;

typedef BERGY_VECTOR(bergy_root) bergy_roots;

/** It remembers what it has read, so finding the roots again costs what has changed. */
typedef struct bergy_root_finder bergy_root_finder;

/** It and its results live in `arena`. `now_ms` decides which dropped tables are retained. */
bergy_root_finder *bergy_root_finder_new(bergy_arena *arena, bergy_catalog *catalog,
                                         int64_t now_ms);

/** All as of one moment, with merge bases and dropped tables last. Unknown objects fail it. */
bergy_status bergy_roots_find(bergy_roots *out, bergy_root_finder *finder, bergy_error *err);

/** "branch", "tag", "stream", "merge base" or "dropped table". */
const char *bergy_root_kind_name(bergy_root_kind kind);
/** Such as `table "default.t" on branch "dev"`. */
const char *bergy_root_label(bergy_arena *arena, const bergy_root *root);

/**
 * A merge base or dropped table may have lost files before it became a root. Such a root holds
 * what is left of it, and `*out` is empty if that is nothing. Any other must be whole.
 */
bergy_status bergy_root_load(bergy_contents *out, bergy_catalog *catalog, bergy_arena *arena,
                             const bergy_root *root, bergy_error *err);

/** Visit the files that it holds, but for its metadata file. `walk.unreadable` is not used. */
bergy_status bergy_root_walk(bergy_catalog *catalog, const bergy_root *root,
                             const bergy_metadata *table, bergy_walk walk, bergy_error *err);

#endif

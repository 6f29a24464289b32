/*
 * Garbage collection: the only code that deletes a committed file. docs/garbage-collection.md has
 * the rules. Each call reads every root of the catalog, and may be killed and made again.
 */
#ifndef BERGY_CATALOG_COLLECT_COLLECT_H
#define BERGY_CATALOG_COLLECT_COLLECT_H

#include "catalog/collect/roots.h"
#include "table/expiry.h"

#define BERGY_GC_GRACE_MS "bergy.gc.grace-ms"

typedef enum bergy_garbage_kind {
    /* In the order of deletion, so that a run which is killed leaves the way to what is left. */
    BERGY_GARBAGE_DATA,
    BERGY_GARBAGE_POSITION_DELETES,
    BERGY_GARBAGE_EQUALITY_DELETES,
    BERGY_GARBAGE_STATISTICS,
    BERGY_GARBAGE_ORPHAN, /* No metadata that was read leads to it. */
    BERGY_GARBAGE_MANIFEST,
    BERGY_GARBAGE_MANIFEST_LIST,
    BERGY_GARBAGE_METADATA,
    BERGY_GARBAGE_KIND_COUNT,
} bergy_garbage_kind;

typedef struct bergy_file_tally {
    int64_t files;
    int64_t bytes;
} bergy_file_tally;

typedef struct bergy_collection {
    size_t expired_snapshots;
    bergy_file_tally before;  /* In the locations that it looked at. */
    bergy_file_tally deleted; /* Or that a dry run would delete. */
    bergy_file_tally spared;  /* Garbage that is too young. */
    int64_t deleted_by_kind[BERGY_GARBAGE_KIND_COUNT];
    bergy_strings locations; /* Of the deleted files. */
} bergy_collection;

typedef struct bergy_collect_options {
    /* The tables and views whose locations are swept, by id. */
    const char *const *ids;
    size_t id_count;
    bool takes_dropped; /* Also the locations of those that are no root any more. */
    bool takes_orphans; /* Also files that no commit is known to have named. */
    /* As remove_orphan_files: old metadata files stay, and the cut-off holds for all others. */
    bool is_orphan_removal;
    bool is_dry_run;
    /* Orphans and old metadata files that are not older stay. 0 leaves it to the grace period. */
    int64_t older_than_ms;
    const char *under;     /* If set, only files in this folder go. */
    bool ignores_mismatch; /* Keep a file that a root names under another host, and go on. */
    bool is_purge;         /* Committed files have no grace period. */
    int64_t now_ms;        /* 0 for the clock's time. */
    /* Or NULL. Called often with the part that is done, from 0 to 1. A failure stops the run. */
    bergy_status (*progress)(double done, void *context, bergy_error *err);
    void *context;
} bergy_collect_options;

/** Delete the files in the lake's own locations that no root needs. `out` lives in `arena`. */
bergy_status bergy_collect(bergy_collection *out, bergy_catalog *catalog, bergy_arena *arena,
                           bergy_collect_options options, bergy_error *err);

/**
 * Expire a table's snapshots in a commit of its own, on the branch that `txn` reads, and then
 * collect in its location. `options.ids` and `options.older_than_ms` are not read.
 */
bergy_status bergy_collect_expired(bergy_collection *out, bergy_txn *txn, bergy_arena *arena,
                                   bergy_name table, const bergy_expiry *expiry,
                                   bergy_collect_options options, bergy_error *err);

/** Commit bergy_txn_purge_table() in a commit of its own, on the branch that `txn` reads. */
bergy_status bergy_collect_drop(bergy_txn *txn, bergy_name table, const char *message,
                                bergy_error *err);
/** Once bergy_txn_purge_table() is committed, delete what no root needs of the table `id`. */
bergy_status bergy_collect_purged(bergy_collection *out, bergy_catalog *catalog, bergy_arena *arena,
                                  const char *id, bergy_error *err);

/** BERGY_INVALID if the table's `gc.enabled` forbids deleting its files. */
bergy_status bergy_collect_check_enabled(const bergy_catalog *catalog, const bergy_metadata *table,
                                         bergy_error *err);
/** How old a file must be before it may go: a day, unless the table says otherwise. */
bergy_status bergy_collect_grace(int64_t *out_ms, const bergy_json *properties, bergy_error *err);

#endif

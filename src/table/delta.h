/*
 * Adding and removing data and delete files in one snapshot, as an operation that can be tried
 * again on a newer base. Each try is checked against the commits made since the table was read:
 * docs/concurrency.md has the rules.
 */
#ifndef BERGY_TABLE_DELTA_H
#define BERGY_TABLE_DELTA_H

#include "format/change.h"
#include "table/manifests.h"

struct bergy_expression;

typedef enum bergy_isolation {
    BERGY_ISOLATION_SERIALIZABLE, /* Nothing that was read may have changed. */
    BERGY_ISOLATION_SNAPSHOT,     /* No file whose rows it changes may have changed. */
} bergy_isolation;

/** From `write.COMMAND.isolation-level`, where `command` is "delete", "update" or "merge". */
bergy_status bergy_isolation_read(bergy_isolation *out, const bergy_metadata *metadata,
                                  const char *command, bergy_error *err);

/** Zeroed, it changes nothing on main. Files that exist are given as a plan's tasks have them. */
typedef struct bergy_delta_options {
    const char *branch;        /* NULL for main. Its head in the metadata is what was read. */
    const bergy_json *summary; /* An object of strings that joins the snapshot's, or NULL. */

    /*
     * New data and delete files, each under the spec that it names. A deletion vector must hold
     * the positions that were already deleted: it takes the place of its file's earlier ones.
     */
    bergy_data_files added;
    /* NULL, or for each of those a data sequence number to keep, or BERGY_ABSENT. */
    const int64_t *sequence_numbers;
    /* Data and delete files to remove. Deletes that are left with nothing to delete go unasked. */
    bergy_data_files removed;
    /* The data files that the added position deletes and vectors delete from: all of them. */
    bergy_data_files referenced;

    /*
     * Bound: the rows that the change was computed from. NULL if it read none, as with an equality
     * delete or an overwrite from another table, or if it does not depend on them, as a compaction.
     */
    const struct bergy_expression *read_filter;
    bergy_isolation isolation;
    /*
     * Other writes depend on the rows that this one removes, as when a transaction has copied them.
     * It then conflicts rather than remove a row that it did not see, or one that is already gone.
     */
    bool is_strict;

    /*
     * These two remove files without naming them, from whatever base the operation is tried on.
     * A file of which only some rows may be meant is BERGY_INVALID.
     */
    const struct bergy_expression *overwrite_filter; /* Bound, or NULL: the files that match. */
    bool overwrites_partitions;                      /* The partitions of the added data files. */

    bool is_replace; /* The table's rows stay the same. Else the files decide the operation. */
} bergy_delta_options;

typedef struct bergy_delta bergy_delta;

/**
 * `metadata` is the table as it was read. The delta lives in `arena`. `options` is copied, but what
 * it points to and the other arguments must live as long. So must the manifests that were read:
 * in a transaction, `io` is bergy_txn_io().
 */
bergy_delta *bergy_delta_new(bergy_arena *arena, bergy_io *io, const bergy_metadata *metadata,
                             const bergy_delta_options *options);

/**
 * Add to `out`, an empty change, what commits the delta on `base`. `context` is the delta.
 * BERGY_CONFLICT, naming the other snapshot where there is one, if it must be computed again.
 */
bergy_status bergy_delta_apply(bergy_arena *arena, const bergy_metadata *base, bergy_change *out,
                               void *context, bergy_error *err);

/**
 * Remove the manifests and lists that the outcome leaves unused. Data and delete files are the
 * caller's. `context` is the delta. Don't call it when the outcome is unknown.
 */
void bergy_delta_finish(void *context, bool committed);

#endif

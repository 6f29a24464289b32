/*
 * Producing one snapshot: what every operation that changes a table's files has in common.
 *
 * An operation makes one attempt for each base that it is tried on: it begins, decides which
 * manifests the snapshot has, writing those that are new, and finishes. A manifest that was written
 * may serve later attempts while the format version stays the same.
 */
#ifndef BERGY_TABLE_PRODUCER_H
#define BERGY_TABLE_PRODUCER_H

#include "format/change.h"
#include "table/manifests.h"
#include "table/summary.h"

typedef struct bergy_producer bergy_producer;

typedef struct bergy_attempt {
    bergy_arena *arena;
    bergy_io *io;
    int64_t snapshot_id; /* Of the snapshot being made. */
    const bergy_metadata *base;
    const bergy_snapshot *parent; /* Or NULL. */
    /* The parent's manifests that have live files, with all their counts. */
    bergy_manifest_files inherited;
} bergy_attempt;

/** What a write to `branch`, NULL for main, builds on: main's head if the branch is new. */
const bergy_snapshot *bergy_branch_head(const bergy_metadata *metadata, const char *branch);

/** `commit.manifest.target-size-bytes`. */
bergy_status bergy_manifest_target_size(int64_t *out, const bergy_metadata *metadata,
                                        bergy_error *err);

/**
 * `metadata` is the table as the operation read it. `branch` is NULL for main; a new one starts
 * from main. `properties`, an object of strings or NULL, joins the snapshot's summary. The producer
 * lives in `arena`, and all the arguments must live as long.
 */
bergy_producer *bergy_producer_new(bergy_arena *arena, bergy_io *io, const bergy_metadata *metadata,
                                   const char *branch, const bergy_json *properties);

/** BERGY_CONFLICT if rows that were written for the producer's metadata do not fit `base`. */
bergy_status bergy_producer_begin(bergy_attempt *out, bergy_arena *arena, bergy_producer *producer,
                                  const bergy_metadata *base, bergy_error *err);

/** Decides a begun attempt's manifests, and finishes it. */
typedef bergy_status bergy_attempt_maker(bergy_change *out, const bergy_attempt *attempt,
                                         void *context, bergy_error *err);

/** One whole attempt, in an arena of its own. BERGY_CONFLICT if `base` is NULL. */
bergy_status bergy_producer_try(bergy_change *out, bergy_producer *producer,
                                const bergy_metadata *base, bergy_attempt_maker *make,
                                void *context, bergy_error *err);

/**
 * Write the entries to new manifests, one kind for each spec and content, split at
 * `commit.manifest.target-size-bytes`. Append those to `out`, which is in the producer's arena.
 * Partition values have the types that `metadata` gives them.
 */
bergy_status bergy_producer_write(bergy_manifest_files *out, bergy_producer *producer,
                                  const bergy_attempt *attempt, const bergy_metadata *metadata,
                                  const bergy_manifest_entries *entries, bergy_error *err);

/** Write the manifest list, and add to `out` what commits the snapshot on the attempt's base. */
bergy_status bergy_producer_finish(bergy_change *out, bergy_producer *producer,
                                   const bergy_attempt *attempt, const char *operation,
                                   const bergy_manifest_files *manifests,
                                   const bergy_summary *summary, bergy_error *err);

/**
 * Remove the files that it wrote, except, if `committed`, those of the last finished attempt.
 * Don't call it when the outcome is unknown.
 */
void bergy_producer_clean(bergy_producer *producer, bool committed);

#endif

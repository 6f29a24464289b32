/* Scan planning: from a snapshot to the files that hold its rows. */
#ifndef BERGY_TABLE_PLAN_H
#define BERGY_TABLE_PLAN_H

#include "table/manifests.h"

/** One data file to read. */
typedef struct bergy_task {
    bergy_data_file file; /* With its partition, and only the statistics that were asked for. */
    const bergy_spec *spec;
    const bergy_type *partition_type;
    int64_t sequence_number; /* The data sequence number. */
    int64_t file_sequence_number;
    const bergy_manifest_entry *const *deletes; /* The delete files that apply to it. */
    size_t delete_count;
} bergy_task;

typedef BERGY_VECTOR(bergy_task) bergy_tasks;

/** Zeroed, it asks for every file, and for no statistics. */
typedef struct bergy_plan_options {
    unsigned parts;           /* BERGY_READ_ flags for what tasks keep beside the partition. */
    const int32_t *stats_ids; /* The columns whose statistics they keep, or NULL for all. */
    size_t stats_id_count;
} bergy_plan_options;

typedef struct bergy_plan {
    bergy_tasks tasks;    /* In the order of the manifest list, then of each manifest. */
    int64_t record_count; /* Of those files, before any deletes. */
    int64_t size_bytes;
    size_t manifests_read;
    size_t manifests_skipped;
} bergy_plan;

/**
 * A NULL snapshot gives no tasks, and `options` may be NULL. The plan borrows from `metadata`.
 * BERGY_UNSUPPORTED if the snapshot has live delete files.
 */
bergy_status bergy_plan_scan(bergy_plan *out, bergy_arena *arena, bergy_io *io,
                             const bergy_metadata *metadata, const bergy_snapshot *snapshot,
                             const bergy_plan_options *options, bergy_error *err);

#endif

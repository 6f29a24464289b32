/* Scan planning: from a snapshot and a filter to the files that may hold matching rows. */
#ifndef BERGY_TABLE_PLAN_H
#define BERGY_TABLE_PLAN_H

#include "table/manifests.h"

struct bergy_expression;

/** One data file to read. */
typedef struct bergy_task {
    /* With its partition and first row id, and only the statistics that were asked for. */
    bergy_data_file file;
    const bergy_spec *spec;
    const bergy_type *partition_type;
    int64_t sequence_number; /* The data sequence number. */
    int64_t file_sequence_number;
    /*
     * The delete files to apply: a deletion vector or else position delete files, and equality
     * delete files. In one plan, a delete file is always the same pointer, and neighbouring tasks
     * may share the array.
     */
    const bergy_manifest_entry *const *deletes;
    size_t delete_count;
    size_t manifest_index; /* Of the manifest that lists it, among all that the scan has. */
} bergy_task;

typedef BERGY_VECTOR(bergy_task) bergy_tasks;

/** Zeroed, it asks for every file, and for no statistics. */
typedef struct bergy_plan_options {
    unsigned parts;           /* BERGY_READ_ flags for what tasks keep beside the partition. */
    const int32_t *stats_ids; /* The columns whose statistics they keep, or NULL for all. */
    size_t stats_id_count;
    /* Bound, or NULL. It only prunes: the reader must still apply it to the rows. */
    const struct bergy_expression *filter;
    /* Keep the deletes of rows that fail the filter too. Whoever rewrites a file needs them. */
    bool whole_files;
    size_t thread_count; /* Or 0 for as many cores as the manifests can keep busy. */
    /* If set, plan the files that these snapshots added instead, and apply no deletes to them. */
    const bergy_snapshots *added_by;
    size_t first_manifest; /* To resume a plan: leave out tasks with a lower `manifest_index`. */
} bergy_plan_options;

typedef struct bergy_plan {
    bergy_tasks tasks; /* In the order of the manifest list, then of each manifest. */
    size_t data_files;
    /* Those of skipped manifests too, where the manifest list counts them. */
    size_t data_files_skipped;
    size_t delete_files; /* That apply to some task. Each deletion vector counts as one. */
    size_t delete_files_skipped;
    int64_t record_count; /* Of the data files that were kept, before any deletes. */
    int64_t size_bytes;
    size_t manifests_read; /* Of data and of deletes. */
    size_t manifests_skipped;
} bergy_plan;

/** A NULL snapshot gives no tasks, and `options` may be NULL. The plan borrows from `metadata`. */
bergy_status bergy_plan_scan(bergy_plan *out, bergy_arena *arena, bergy_io *io,
                             const bergy_metadata *metadata, const bergy_snapshot *snapshot,
                             const bergy_plan_options *options, bergy_error *err);

/** The task is valid during the call, and its delete files until planning ends. */
typedef bergy_status bergy_task_visitor(const bergy_task *task, void *context, bergy_error *err);

/**
 * The same plan with `tasks` left empty, in memory that holds the delete files and a few manifests.
 * `visit` gets each task in order, on the caller's thread, and may have had some before a failure.
 * If it is NULL, files are only counted.
 */
bergy_status bergy_plan_stream(bergy_plan *out, bergy_io *io, const bergy_metadata *metadata,
                               const bergy_snapshot *snapshot, const bergy_plan_options *options,
                               bergy_task_visitor *visit, void *context, bergy_error *err);

/** The same stream, for a caller that pulls. It lives as long as `arena`. */
typedef struct bergy_planner bergy_planner;

/** It borrows `io`, `metadata`, and what `options` points to. */
bergy_status bergy_planner_open(bergy_planner **out, bergy_arena *arena, bergy_io *io,
                                const bergy_metadata *metadata, const bergy_snapshot *snapshot,
                                const bergy_plan_options *options, bergy_error *err);
/** NULL after the last task. A task lasts until the next call. Make no call after a failure. */
bergy_status bergy_planner_next(const bergy_task **out, bergy_planner *self, bergy_error *err);

#endif

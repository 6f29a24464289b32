/* How a table's files stand, and what each compaction would do with its default options. */
#ifndef BERGY_TABLE_COMPACT_NEEDS_H
#define BERGY_TABLE_COMPACT_NEEDS_H

#include "table/compact/survey.h"

typedef struct bergy_compaction_needs {
    bergy_content_tally data;
    bergy_content_tally deletes;
    int64_t small_files; /* Data files under three quarters of the target size. */
    int64_t record_count;
    int64_t deleted_rows; /* As position deletes count them, plus one for each equality key. */
    int64_t manifests;

    /* rewrite_data_files has work if either is not 0. */
    bergy_content_tally data_to_rewrite;
    int64_t deletes_to_remove;
    /* Data files whose positions rewrite_position_delete_files would then still gather. */
    int64_t scattered_deletes;
    /* How many fewer manifests rewrite_manifests would leave, about. */
    int64_t surplus_manifests;
} bergy_compaction_needs;

/** For the current snapshot. It reads manifests, and no data or delete file. */
bergy_status bergy_compaction_needs_read(bergy_compaction_needs *out, bergy_io *io,
                                         const bergy_metadata *metadata, bergy_error *err);

#endif

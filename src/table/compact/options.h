/* The `options` of a compaction, under Spark's names. docs/maintenance.md explains each. */
#ifndef BERGY_TABLE_COMPACT_OPTIONS_H
#define BERGY_TABLE_COMPACT_OPTIONS_H

#include "format/metadata.h"

typedef enum bergy_compaction_kind {
    BERGY_COMPACT_DATA,
    BERGY_COMPACT_POSITION_DELETES,
} bergy_compaction_kind;

typedef struct bergy_compaction_options {
    bergy_compaction_kind kind;
    int64_t target_size_bytes;
    int64_t min_size_bytes;
    int64_t max_size_bytes;
    int64_t min_input_files;
    int64_t max_group_size_bytes;
    int64_t max_group_files;
    int64_t max_files;
    int64_t delete_file_threshold;
    double delete_ratio_threshold;
    int64_t output_spec_id;
    bool rewrites_all;
    bool keeps_sequence_number;
    bool removes_dangling_deletes;
    bool orders_by_bytes; /* Else by the number of files. */
    int order_sign;       /* 1 for the smallest groups first, -1 for the largest, 0 for no order. */
    bool has_partial_progress;
    int64_t max_commits;
    int64_t max_failed_commits;
} bergy_compaction_options;

/** `given` is an object of strings, or NULL. A key that is not for `kind` is refused. */
bergy_status bergy_compaction_options_read(bergy_compaction_options *out,
                                           bergy_compaction_kind kind,
                                           const bergy_metadata *metadata, const bergy_json *given,
                                           bergy_error *err);

#endif

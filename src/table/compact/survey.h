/* What rewriting some groups means for the rest of a snapshot. */
#ifndef BERGY_TABLE_COMPACT_SURVEY_H
#define BERGY_TABLE_COMPACT_SURVEY_H

#include "table/compact/groups.h"

/** Each deletion vector counts as a file, of its own size. */
typedef struct bergy_content_tally {
    int64_t count;
    int64_t size_bytes;
} bergy_content_tally;

void bergy_content_tally_add(bergy_content_tally *tally, const bergy_data_file *file);

typedef struct bergy_survey {
    bergy_content_tally data;    /* All of the snapshot's. */
    bergy_content_tally deletes; /* The same. */
    /* The delete files that will apply to nothing. For position deletes, only those of that kind.
     */
    bergy_data_files spent;
} bergy_survey;

/**
 * It reads the whole snapshot, since a delete file may reach beyond the groups' partitions.
 * BERGY_UNSUPPORTED if a file of the groups could not be replaced without loss.
 */
bergy_status bergy_compaction_survey(bergy_survey *out, bergy_arena *arena, bergy_io *io,
                                     const bergy_metadata *metadata, const bergy_snapshot *snapshot,
                                     const bergy_file_groups *groups,
                                     const bergy_compaction_options *options, bergy_error *err);

#endif

/* Choosing the files that a compaction rewrites, in groups that are each rewritten as one. */
#ifndef BERGY_TABLE_COMPACT_GROUPS_H
#define BERGY_TABLE_COMPACT_GROUPS_H

#include "table/compact/options.h"
#include "table/plan.h"

/** Data files of one partition; or, for data, of any specs but the one to write. */
typedef struct bergy_file_group {
    bergy_tasks tasks;
    int64_t size_bytes;
} bergy_file_group;

typedef BERGY_VECTOR(bergy_file_group) bergy_file_groups;

void bergy_file_group_add(bergy_file_group *group, bergy_arena *arena, const bergy_task *task);

/** The tasks must have been planned with `whole_files`. The groups borrow from them. */
bergy_file_groups bergy_compaction_groups(bergy_arena *arena, const bergy_metadata *metadata,
                                          const bergy_tasks *tasks,
                                          const bergy_compaction_options *options);

/** The rows that deletes for this file alone remove. Other deletes are not known unread. */
int64_t bergy_task_known_deleted_rows(const bergy_task *task);

#endif

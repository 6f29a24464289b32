/*
 * The file-level difference between two states of one table, which merges, the change feed and
 * streams share. It looks at live files only, so the states need not descend from one another.
 */
#ifndef BERGY_TABLE_DIFF_H
#define BERGY_TABLE_DIFF_H

#include "table/delete_index.h"
#include "table/positions.h"

typedef struct bergy_diff_state {
    const bergy_metadata *metadata;
    const bergy_snapshot *snapshot; /* NULL for no rows. */
} bergy_diff_state;

/** A data file that only one state has, or to which the two apply different delete files. */
typedef struct bergy_file_diff {
    /* With all the deletes that apply to it in that state. NULL if the state lacks the file. */
    const bergy_task *before;
    const bergy_task *after;
    bool equality_differs; /* Both have it, under different equality delete files. */
    /* Set by bergy_diff_read_positions(): what position deletes and vectors remove, or NULL. */
    bergy_bitmap *deleted_before;
    bergy_bitmap *deleted_after;
} bergy_file_diff;

typedef struct bergy_diff {
    BERGY_VECTOR(bergy_file_diff) files; /* Matched by path. */
    /* The delete files of any kind that only one state has, even if they apply to nothing. */
    bergy_delete_list removed_deletes;
    bergy_delete_list added_deletes;
    size_t manifests_read;
} bergy_diff;

/**
 * Reads manifests only, and of those that both states have, only the ones that a changed file can
 * affect. `parts` has the BERGY_READ_ flags for what files keep beside their partitions. The result
 * borrows from both states' metadata.
 */
bergy_status bergy_diff_files(bergy_diff *out, bergy_arena *arena, bergy_io *io,
                              bergy_diff_state before, bergy_diff_state after, unsigned parts,
                              bergy_error *err);

/**
 * Fill in the deleted positions of each file, and drop the files whose rows are then seen to be the
 * same in both states, as when delete files were only rewritten. `reader` may be NULL, as for
 * bergy_deleted_positions().
 */
bergy_status bergy_diff_read_positions(bergy_diff *diff, bergy_arena *arena, bergy_io *io,
                                       bergy_position_reader *reader, bergy_error *err);

#endif

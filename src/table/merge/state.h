/* One table's merge, for the files that plan and write it. */
#ifndef BERGY_TABLE_MERGE_STATE_H
#define BERGY_TABLE_MERGE_STATE_H

#include "table/diff.h"
#include "table/merge.h"

/** A data file in one state. */
typedef struct bergy_file_state {
    const bergy_task *task; /* NULL if the state lacks it. */
    bergy_bitmap *deleted;  /* By deletes of any kind. */
} bergy_file_state;

/** A data file, or its copies, whose rows the source changed. */
typedef struct bergy_merge_file {
    const char *identity;
    bergy_file_state base;
    bergy_file_state source;
    bergy_file_state target;
    bool is_target_known; /* Else the target has it just as the source does. */
    /* Its deleted positions after the merge; NULL if it is removed. */
    bergy_bitmap *deleted;
} bergy_merge_file;

struct bergy_table_merge {
    bergy_arena *arena;
    bergy_io *io;
    bergy_merge_engine *engine;
    bergy_table_sides sides;
    bergy_change_list changes;
    const bergy_metadata *merged; /* The target with those changes. */
    BERGY_VECTOR(bergy_merge_file *) files;
};

/** Apply the change and keep it. BERGY_CONFLICT if it does not fit. */
bergy_status bergy_merge_step(bergy_table_merge *merge, bergy_change change, bergy_error *err);

/** The format version, columns, partitioning, sort order, location and properties. */
bergy_status bergy_merge_definition(bergy_table_merge *merge, bergy_error *err);
/** BERGY_CONFLICT unless rows that were written on `side` fit the merged columns. */
bergy_status bergy_merge_check_fit(const bergy_table_merge *merge, const bergy_metadata *side,
                                   bergy_error *err);

/** Move main to the source's own snapshot, if the target has made none in its way. */
bergy_status bergy_merge_fast_forward(bool *is_done, bergy_table_merge *merge, bergy_error *err);
/** The table's own branches and tags, except where main points. */
bergy_status bergy_merge_refs(bergy_table_merge *merge, bergy_error *err);

/** Compare two snapshots, with partition values of the merged columns' types. */
bergy_status bergy_merge_diff(bergy_diff *out, const bergy_table_merge *merge,
                              bergy_diff_state before, bergy_diff_state after, bergy_error *err);
/** Decide `files`. */
bergy_status bergy_merge_plan_rows(bergy_table_merge *merge, bergy_error *err);
/** Make one snapshot of them. */
bergy_status bergy_merge_write_rows(bergy_table_merge *merge, bergy_error *err);

static inline bergy_merge_place bergy_merge_place_of(const bergy_table_merge *merge)
{
    return (bergy_merge_place){merge->arena, merge->io, merge->merged};
}

static inline void bergy_marked_add(bergy_marked_files *files, bergy_arena *arena, bergy_task task,
                                    bergy_bitmap *positions)
{
    BERGY_PUSH(arena, &files->tasks, task);
    BERGY_PUSH(arena, &files->positions, positions);
}

#endif

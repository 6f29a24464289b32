/*
 * The three-way merge of one table, as changes to the target. Planning finds every conflict and
 * writes nothing. docs/merging.md has the rules.
 */
#ifndef BERGY_TABLE_MERGE_H
#define BERGY_TABLE_MERGE_H

#include "table/delta.h"
#include "table/positions.h"

/** Data files, each with a set of its positions that is never NULL. */
typedef struct bergy_marked_files {
    bergy_tasks tasks;
    BERGY_VECTOR(bergy_bitmap *) positions;
} bergy_marked_files;

/** The source's files that join the target, and the rows whose lineage they may carry on. */
typedef struct bergy_merge_arrivals {
    bergy_marked_files files; /* With their deleted positions. */
    bool *must_copy;          /* One for each. */
    /* The target's files that lose rows, with the positions that they do not lose. */
    bergy_marked_files origins;
    bergy_tasks source_origins; /* The same files, as the source numbered their rows. */
} bergy_merge_arrivals;

typedef struct bergy_merge_place {
    bergy_arena *arena;
    bergy_io *io;
    const bergy_metadata *metadata;
} bergy_merge_place;

/** What a merge does with rows, which this layer cannot: see engine/merge.h. */
typedef struct bergy_merge_engine {
    bergy_position_reader *reader;
    /** Add to each file's positions those that its deletes, of any kind, remove. */
    bergy_status (*find_deleted)(struct bergy_merge_engine *self, bergy_merge_place place,
                                 const bergy_marked_files *files, bergy_error *err);
    /** As bergy_delete_positions(). */
    bergy_status (*delete_rows)(bergy_delta_options *delta, struct bergy_merge_engine *self,
                                bergy_merge_place place, const bergy_marked_files *files,
                                bergy_error *err);
    /**
     * Put a copy in the place of each file that must be copied, or that stores lineage which means
     * something else on the target. A copy has the same rows at the same positions.
     */
    bergy_status (*copy_files)(bergy_merge_arrivals *arrivals, struct bergy_merge_engine *self,
                               bergy_merge_place place, bergy_error *err);
} bergy_merge_engine;

/**
 * What a data file shares with its copies, so that later merges take them for one. A file whose
 * name starts with it is such a copy.
 */
const char *bergy_merge_identity(bergy_arena *arena, const char *path);

typedef struct bergy_table_sides {
    const bergy_metadata *base;
    const bergy_metadata *source;
    const bergy_metadata *target;
} bergy_table_sides;

typedef struct bergy_table_merge bergy_table_merge;
typedef BERGY_VECTOR(bergy_change) bergy_change_list;

/**
 * The plan lives in `arena`, and borrows the other arguments. `io` must remove new files after a
 * failure, as a transaction's does. BERGY_CONFLICT names the cause.
 */
bergy_status bergy_table_merge_plan(bergy_table_merge **out, bergy_arena *arena, bergy_io *io,
                                    bergy_merge_engine *engine, bergy_table_sides sides,
                                    bergy_error *err);
/** Whether the target stays as it is. */
bool bergy_table_merge_is_empty(const bergy_table_merge *merge);
/** Write the files, once. `out` is to be applied in order, on exactly the target. */
bergy_status bergy_table_merge_write(bergy_change_list *out, bergy_table_merge *merge,
                                     bergy_error *err);

/** Whether `side` has other rows, refs or settings than `base`, and not just other metadata. */
bergy_status bergy_table_merge_differs(bool *out, bergy_io *io, bergy_merge_engine *engine,
                                       const bergy_metadata *base, const bergy_metadata *side,
                                       bergy_error *err);

#endif

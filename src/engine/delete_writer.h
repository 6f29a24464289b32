/* Writing delete files. Each function adds to a delta, whose memory is in the writer's arena. */
#ifndef BERGY_ENGINE_DELETE_WRITER_H
#define BERGY_ENGINE_DELETE_WRITER_H

#include "engine/engine.h"
#include "format/bitmap.h"
#include "table/delta.h"
#include "table/plan.h"

typedef struct bergy_delete_writer {
    bergy_arena *arena;
    bergy_engine *engine;
    bergy_io *io; /* It must remove the files after a failure, as a transaction's does. */
    const bergy_metadata *metadata;
    bergy_delta_options *delta;
} bergy_delete_writer;

/**
 * Delete `positions[i]` from `tasks[i]`: by a vector in v3, and by a position delete file in v2.
 * Either takes in the file's earlier positions, as the bitmap then does. A data file that is left
 * with no row is removed instead.
 */
bergy_status bergy_delete_positions(const bergy_delete_writer *writer, const bergy_tasks *tasks,
                                    bergy_bitmap *const *positions, bergy_error *err);

/**
 * Write equality deletes that cover the tasks. The ids of the columns of `keys` are the table's.
 * `*is_global` says whether they apply to every partition, which takes an unpartitioned spec.
 */
bergy_status bergy_delete_keys(bool *is_global, const bergy_delete_writer *writer,
                               const bergy_tasks *tasks, const bergy_values *keys,
                               bergy_error *err);

#endif

/* The rows of data files that deletion vectors and position delete files remove. */
#ifndef BERGY_TABLE_POSITIONS_H
#define BERGY_TABLE_POSITIONS_H

#include "format/bitmap.h"
#include "table/plan.h"

/** The field ids of a position delete file's columns. */
enum {
    BERGY_FIELD_ID_DELETED_PATH = 2147483546,
    BERGY_FIELD_ID_DELETED_POS = 2147483545,
};

/** Some of the positions that one delete file lists for one data file, unchecked, in any order. */
typedef struct bergy_position_batch {
    const bergy_manifest_entry *source;
    bergy_bytes path;
    const int64_t *positions;
    size_t count;
} bergy_position_batch;

typedef bergy_status bergy_position_visitor(const bergy_position_batch *batch, void *context,
                                            bergy_error *err);

/** Reads the rows of position delete files, which this layer cannot: see engine/positions.h. */
typedef struct bergy_position_reader {
    /** Visit all that `files` list: one batch at a time, but on any thread. */
    bergy_status (*read)(struct bergy_position_reader *reader, bergy_io *io,
                         const bergy_manifest_entry *const *files, size_t count,
                         bergy_position_visitor *visit, void *context, bergy_error *err);
} bergy_position_reader;

/**
 * Set `out[i]` to a new bitmap of the positions that the deletes of `tasks[i]` remove, or to NULL
 * if there are none. Equality deletes do not count. Each delete file is read once, so ask for many
 * tasks together. With a NULL `reader`, position delete files are BERGY_UNSUPPORTED.
 */
bergy_status bergy_deleted_positions(bergy_bitmap **out, bergy_arena *arena, bergy_io *io,
                                     bergy_position_reader *reader, const bergy_task *tasks,
                                     size_t count, bergy_error *err);

#endif

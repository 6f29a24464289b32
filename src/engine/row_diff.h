/* The rows that differ between states of a table, as SQL. */
#ifndef BERGY_ENGINE_ROW_DIFF_H
#define BERGY_ENGINE_ROW_DIFF_H

#include "engine/engine.h"
#include "storage/io.h"
#include "table/descent.h"

/** Stretches whose changes are summed: a row that one adds and another removes is left out. */
typedef struct bergy_diff_step {
    const bergy_stretch *stretches;
    size_t count;
} bergy_diff_step;

typedef struct bergy_row_diff {
    bergy_io *io;
    const bergy_metadata *metadata;
    const bergy_schema *schema; /* Rows are read, and compared, as this. */
    const bergy_diff_step *steps;
    size_t step_count;
    /* Tell updates from inserts and deletes: by row id, or else by the identifier fields. */
    bool pairs_updates;
} bergy_row_diff;

typedef struct bergy_row_diff_report {
    size_t manifests_read;
    size_t data_files;
} bergy_row_diff_report;

/**
 * A SELECT of each step's changes: the schema's columns as c0, c1 and so on; "kind", which is
 * INSERT, DELETE, UPDATE_BEFORE or UPDATE_AFTER; and "step", an index. It lasts as a scan does.
 */
bergy_status bergy_engine_row_diff(const char **out, bergy_row_diff_report *report,
                                   bergy_arena *arena, bergy_engine *engine,
                                   const bergy_row_diff *request, bergy_error *err);

#endif

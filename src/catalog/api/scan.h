/* What a filter's and a scan's public handles hold. */
#ifndef BERGY_CATALOG_API_SCAN_H
#define BERGY_CATALOG_API_SCAN_H

#include "catalog/api/table.h"
#include "format/expression.h"
#include "table/plan.h"

struct bergy_filter {
    bergy_handle handle;
    const bergy_expression *unbound;
    int depth; /* Of the handles that it keeps, whose release recurses. */
};

struct bergy_scan {
    bergy_handle handle;
    bergy_table *table;
    const bergy_snapshot *snapshot; /* NULL for a table that has none. */
    const bergy_schema *schema;
    const char *schema_json;
    const bergy_expression *filter; /* Bound to `schema`. */

    /* Of bergy_scan_next(). */
    bergy_planner *planner;
    bergy_error failure;
    bergy_arena file_arena;
};

/** The task's data file, with its delete files. It borrows from `task`, and adds to `arena`. */
const bergy_file *bergy_file_of_task(bergy_arena *arena, const bergy_metadata *metadata,
                                     const bergy_task *task);

#endif

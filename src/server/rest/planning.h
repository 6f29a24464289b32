/*
 * Server-side scan planning.
 *
 * The server keeps nothing between requests. A plan comes in pages, and each page but the last ends
 * with a plan task that holds the scan, pinned to its snapshot and schema, and the place to resume.
 */
#ifndef BERGY_SERVER_REST_PLANNING_H
#define BERGY_SERVER_REST_PLANNING_H

#include "format/expression.h"
#include "server/rest/call.h"
#include "table/plan.h"

bergy_rest_handler bergy_rest_plan_scan;
bergy_rest_handler bergy_rest_fetch_plan;
bergy_rest_handler bergy_rest_cancel_plan;
bergy_rest_handler bergy_rest_fetch_tasks;

/** How a scan's names are looked up. */
typedef struct bergy_rest_columns {
    const bergy_schema *schema;
    bool is_case_sensitive;
} bergy_rest_columns;

/** By its full name, with dots. BERGY_INVALID if there is none. */
bergy_status bergy_rest_find_column(const bergy_field **out, const bergy_rest_columns *columns,
                                    const char *name, bergy_error *err);

/** A bound filter that only prunes: a predicate that we cannot evaluate is opaque. */
bergy_status bergy_rest_read_filter(const bergy_expression **out, bergy_arena *arena,
                                    const bergy_rest_columns *columns, const bergy_json *json,
                                    bergy_error *err);

/** As the specification's DataFile or DeleteFile. */
void bergy_rest_print_file(bergy_buffer *out, const bergy_data_file *file,
                           const bergy_type *partition_type);

#endif

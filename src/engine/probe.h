/*
 * Learning what a query asks of its tables, without reading them.
 *
 * The query is planned over stand-ins that have the tables' columns. DuckDB's optimiser then
 * carries each predicate through joins, CTEs and subqueries to its table, and folds its constants.
 */
#ifndef BERGY_ENGINE_PROBE_H
#define BERGY_ENGINE_PROBE_H

#include "engine/engine.h"
#include "format/expression.h"

typedef struct bergy_probe {
    const bergy_schema *schema; /* NULL for a relation whose filter is not wanted. */
    bool is_joined;

    /* Set by running. */
    const bergy_expression *filter; /* Bound. The result depends on no row that it rejects. */
    bool is_exact;                  /* The query only selects the rows that the filter does. */
    bool *needs_column;             /* One for each of the schema's columns. */
} bergy_probe;

/** A SELECT of `count` rows in which every column is null. */
const char *bergy_blank_rows_sql(bergy_arena *arena, const bergy_type *row, int64_t count);

/** A SELECT that stands in for probe number `index`. `row` starts with its schema's columns. */
const char *bergy_probe_sql(bergy_arena *arena, size_t index, const bergy_type *row);

/**
 * Plan `sql`, which reads the stand-ins. A query that does not bind, or whose plan DuckDB cannot
 * print, is no failure: its filters are opaque, and it needs every column.
 */
bergy_status bergy_probe_run(bergy_probe *probes, size_t count, bergy_arena *arena,
                             bergy_engine *engine, const char *sql, bergy_error *err);

#endif

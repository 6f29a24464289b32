/* A statement's result, read once, a row at a time. */
#ifndef BERGY_ENGINE_ROWS_H
#define BERGY_ENGINE_ROWS_H

#include "engine/types.h"
#include "engine/values.h"

typedef struct bergy_rows bergy_rows;

/** Needs no engine. The values are borrowed, and must outlive the rows. */
bergy_rows *bergy_rows_from_values(const bergy_values *values);

/** Stops the query if it is still running. Takes NULL. */
void bergy_rows_free(bergy_rows *rows);

/** Released last by bergy_rows_free(): give it what the rows depend on. */
bergy_arena *bergy_rows_arena(bergy_rows *rows);

/** Valid until the rows are freed. */
bergy_columns bergy_rows_columns(const bergy_rows *rows);

/** Give a column a name that DuckDB cannot: one that differs from another only in case. */
void bergy_rows_rename(bergy_rows *rows, size_t column, const char *name);

/** Move to the next row, or the first. A query may fail at any row, and then stays failed. */
bergy_status bergy_rows_next(bool *found, bergy_rows *rows, bergy_error *err);

bool bergy_rows_have_failed(const bergy_rows *rows);

/* The cells of the current row. */

bool bergy_rows_is_null(const bergy_rows *rows, size_t column);

/**
 * For people and for CSV. Null prints nothing, strings are bare, and nested values are JSON.
 * Times have a fraction only if they need one: "2026-01-02 03:04:05+00:00".
 */
void bergy_rows_print_text(bergy_buffer *out, const bergy_rows *rows, size_t column);

/**
 * Integers and floats are numbers, but for "NaN", "Infinity" and "-Infinity". Lists are arrays,
 * structs and maps are objects, and a variant is its value. The rest are strings: decimals with
 * their full scale, times in ISO 8601 with six or nine fraction digits, binary in hex.
 */
void bergy_rows_print_json(bergy_buffer *out, const bergy_rows *rows, size_t column);

/** A copy, as a value of the column's `type`. If it has none, the cell's text. */
bergy_cell bergy_rows_cell(bergy_arena *arena, const bergy_rows *rows, size_t column);

#endif

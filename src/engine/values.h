/* A table of values that C code made: a statement's result, or a relation for queries to read. */
#ifndef BERGY_ENGINE_VALUES_H
#define BERGY_ENGINE_VALUES_H

#include "engine/cell.h"

typedef struct bergy_values {
    bergy_arena *arena;
    const bergy_field *columns; /* Only names and types count. */
    size_t column_count;
    BERGY_VECTOR(const bergy_cell *) rows;
} bergy_values;

/** With no rows yet. The array is copied. */
bergy_values *bergy_values_new(bergy_arena *arena, const bergy_field *columns, size_t count);

/** Add a row of one cell for each column. The array is copied, but not what its cells borrow. */
void bergy_values_add(bergy_values *values, const bergy_cell *cells);

/**
 * A SELECT that gives these rows in order, on any engine, until their arena is released.
 * It is short however many they are.
 */
const char *bergy_values_sql(const bergy_values *values);

/** Likewise, for rows of one string: the list of files, named exactly, that read_parquet() takes.
 */
const char *bergy_values_files_sql(const bergy_values *values);

#endif

/* Rows to store in a table, and which of its columns they fill. */
#ifndef BERGY_ENGINE_SOURCE_H
#define BERGY_ENGINE_SOURCE_H

#include "engine/engine.h"

typedef enum bergy_term_kind {
    BERGY_TERM_DEFAULT,
    BERGY_TERM_NULL,
    BERGY_TERM_TEXT, /* A string; or a number as written, so that it is rounded at most once. */
    BERGY_TERM_EXPRESSION, /* The next column of the source's query. */
} bergy_term_kind;

/** One cell of VALUES. */
typedef struct bergy_source_term {
    bergy_term_kind kind;
    const char *text;
} bergy_source_term;

/** A column that has the same value in every row. */
typedef struct bergy_constant {
    const char *column;
    const char *text; /* NULL for null. */
} bergy_constant;

/** Columns that it does not fill get their write default, or else null. Names match in any case. */
typedef struct bergy_source {
    const char *sql; /* One query in DuckDB's SQL, without a semicolon. */
    /* The table's column for each of the source's. With none, all but the constants, in order. */
    const char *const *columns;
    size_t column_count;
    bool by_name; /* Instead, the query's own names say where its columns go. */
    const bergy_constant *constants;
    size_t constant_count;
    /*
     * If `row_count` is not 0, these are the rows, and each cell is cast on its own. `sql` then
     * gives one row that holds their expressions, or is NULL if they have none.
     */
    const bergy_source_term *terms;
    size_t row_count;
    size_t row_width;
} bergy_source;

/**
 * A query that gives the rows in the types of `columns`, a struct, as columns named c0, c1 and so
 * on. It casts as engine/conform.h does, but does not check what is required.
 */
bergy_status bergy_source_sql(const char **out, bergy_arena *arena, bergy_engine *engine,
                              const bergy_source *source, const bergy_type *columns,
                              bergy_error *err);

/** The index in the struct `columns` of the field that a source means by `name`. */
bergy_status bergy_source_find_column(size_t *out, bergy_arena *arena, const bergy_type *columns,
                                      const char *name, bergy_error *err);

/** Say that a row has `width` values, where `wanted` are needed. */
void bergy_source_set_width_error(size_t wanted, size_t width, bergy_error *err);

#endif

/*
 * PIVOT columns whose values come from the data.
 *
 * DuckDB turns these into several statements, which have no syntax tree and cannot be nested. So
 * we list the values in a temporary enum type, as it would, and name that type in the query.
 */
#ifndef BERGY_SQL_QUERY_PIVOT_H
#define BERGY_SQL_QUERY_PIVOT_H

#include "engine/engine.h"
#include "sql/query/draft.h"

/** Numbers of tokens in: PIVOT source ON column [IN (query)]. */
typedef struct bergy_pivot {
    size_t keyword;
    size_t on;
    size_t first; /* The column. */
    size_t in;    /* Equal to `end` if there is no IN. */
    size_t end;
    const char *type;
} bergy_pivot;

typedef BERGY_VECTOR(bergy_pivot) bergy_pivots;

/** Find them, and make the draft parse. */
void bergy_pivot_extract(bergy_pivots *out, bergy_draft *draft);

/**
 * Create their types, which last as long as the draft's arena. `tables` is a list of the CTEs that
 * the draft reads, or "".
 */
bergy_status bergy_pivot_list_values(bergy_draft *draft, const bergy_pivots *pivots,
                                     bergy_engine *engine, const char *tables, bergy_error *err);

#endif

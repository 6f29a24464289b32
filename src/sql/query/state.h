/* What a query holds. It is for sql/query.c and its parts; others use sql/query.h. */
#ifndef BERGY_SQL_QUERY_STATE_H
#define BERGY_SQL_QUERY_STATE_H

#include "sql/query/labels.h"
#include "sql/query/pivot.h"

struct bergy_query {
    bergy_statement *statement;
    bergy_engine *engine;
    bergy_draft draft;
    const char *opening; /* SQL of ours on either side of the draft. */
    const char *closing;
    bergy_travels travels;
    bergy_pivots pivots;
    bergy_references references;
    bergy_strings snapshot_columns; /* The names under which it may give a log's snapshot ids. */

    /* Set by rendering. */
    bool is_narrowed;
    const char *sql;
    size_t ctes_start;
    size_t ctes_end;
};

/** Set the filters and columns of its references, unless that was done or is turned off. */
bergy_status bergy_query_narrow(bergy_query *query, bergy_error *err);

/** Print the query over its references as they stand, with no pruning of its own. */
bergy_status bergy_query_print(bergy_query *query, bergy_error *err);

#endif

/* The table that a query reads in order to change its rows. */
#ifndef BERGY_SQL_QUERY_SUBJECT_H
#define BERGY_SQL_QUERY_SUBJECT_H

#include "sql/query/reference.h"
#include "sql/target.h"

/**
 * Find the reference whose name starts `name`, and prune the query. The reference then has _task,
 * _pos and, in v3, _row_id under `prefix`. Its `filter` is set, and the caller sets its `plan`.
 */
bergy_status bergy_query_subject(bergy_reference **out, bergy_query *query, bergy_span name,
                                 const bergy_target *target, const char *prefix, bergy_error *err);

/** Bound: the rows of that table which the query reads in any other place, views included. */
const bergy_expression *bergy_query_other_reads(const bergy_query *query,
                                                const bergy_reference *subject);

#endif

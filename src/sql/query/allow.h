/*
 * What a confined session's query may hold. DuckDB has many ways to reach a file, and more come
 * with each release, so whatever is not listed is denied.
 */
#ifndef BERGY_SQL_QUERY_ALLOW_H
#define BERGY_SQL_QUERY_ALLOW_H

#include "sql/query/draft.h"
#include "sql/statement.h"

/** BERGY_DENIED unless all in `tree`, which was parsed from the last print of `draft`, is listed.
 */
bergy_status bergy_allow_tree(bergy_statement *statement, const bergy_draft *draft,
                              const bergy_json *tree, bergy_error *err);

/**
 * The same for an expression that goes to the engine without sql/query.h, if the session is
 * confined. Nothing would resolve the tables of a subquery, so that is denied too.
 */
bergy_status bergy_allow_expression(bergy_statement *statement, bergy_span expression,
                                    bergy_error *err);

/** BERGY_DENIED, noted for the audit log, if the session is confined. `what` is a noun phrase. */
bergy_status bergy_allow_unconfined(const bergy_statement *statement, const char *what,
                                    bergy_error *err);

/** Whether a scalar, aggregate or window function of that name, in lower case, is listed. */
bool bergy_allow_has_function(const char *name);

#endif

/*
 * A user's query, made into SQL for the engine.
 *
 * That takes two steps. Resolving finds what each name in it stands for, and reads no manifest.
 * Rendering plans a scan for each table, and prints SQL. Errors have positions in the user's text.
 */
#ifndef BERGY_SQL_QUERY_H
#define BERGY_SQL_QUERY_H

#include "sql/statement.h"

struct bergy_expression;
struct bergy_schema;

typedef struct bergy_query bergy_query;

/** The query lives as long as the statement. */
bergy_status bergy_query_resolve(bergy_query **out, bergy_statement *statement, bergy_span span,
                                 bergy_error *err);

/** The same for "SELECT columns FROM span". `columns` is SQL that is already safe. */
bergy_status bergy_query_resolve_table(bergy_query **out, bergy_statement *statement,
                                       bergy_span span, const char *columns, bergy_error *err);

/** One SELECT without a semicolon, which may stand in parentheses. */
bergy_status bergy_query_render(const char **out, bergy_query *query, bergy_error *err);

/** The columns of a rendered query, without running it. `out` may be NULL, to check it only. */
bergy_status bergy_query_columns(bergy_columns *out, bergy_query *query, bergy_error *err);

/** Start a rendered query. Free `*out` with bergy_rows_free(). */
bergy_status bergy_query_start(bergy_rows **out, bergy_query *query, bergy_error *err);

/** Append a line for each table that a rendered query scans, through views too. */
void bergy_query_explain(bergy_strings *out, const bergy_query *query);

/**
 * A filter, bound to `schema`, for the rows of that table which the statement's rendered queries
 * read, through views too. NULL if they do not read it.
 */
const struct bergy_expression *bergy_query_rows_read(const bergy_statement *statement,
                                                     bergy_name table,
                                                     const struct bergy_schema *schema);

/** For a write: stage the move of each stream that its rendered queries read, through views too. */
bergy_status bergy_query_consume_streams(bergy_statement *statement, bergy_error *err);

/** Both steps. */
bergy_status bergy_query_sql(const char **out, bergy_statement *statement, bergy_span span,
                             bergy_error *err);

/** "SELECT (expression)" for a span that holds one expression, which may have subqueries. */
bergy_status bergy_query_expression_sql(const char **out, bergy_statement *statement,
                                        bergy_span span, bergy_error *err);

/** The value of such an expression as text, or NULL for NULL. `type`, if given, is cast to. */
bergy_status bergy_query_evaluate(const char **out, bergy_statement *statement, bergy_span span,
                                  const char *type, bergy_error *err);

/** The same for a time, in the session's zone unless it names one. NULL is refused. */
bergy_status bergy_query_evaluate_time(int64_t *out_ms, bergy_statement *statement, bergy_span span,
                                       bergy_error *err);

#endif

/* Prepared statements. The client keeps their text, and EXECUTE puts values in place of each `?`.
 */
#ifndef BERGY_SERVER_TRINO_PREPARED_H
#define BERGY_SERVER_TRINO_PREPARED_H

#include "server/trino/query.h"
#include "sql/parser.h"

/** Of all of a client's together, as escaped: they must fit the head of its requests. */
#define BERGY_TRINO_PREPARED_SIZE_MAX ((size_t)12 << 10)

/* Each takes the parser after its keywords. The first two add to the job's changes. */
bergy_status bergy_trino_prepare(bergy_trino_job *job, bergy_parser *parser, bergy_error *err);
bergy_status bergy_trino_deallocate(bergy_trino_job *job, bergy_parser *parser, bergy_error *err);

/** EXECUTE: the statement to run in its place. */
bergy_status bergy_trino_bind(const char **out, const bergy_trino_job *job, bergy_parser *parser,
                              bergy_error *err);

/** The rows of DESCRIBE INPUT. */
bergy_status bergy_trino_describe_input(bergy_values **out, const bergy_trino_job *job,
                                        bergy_parser *parser, bergy_error *err);

/** DESCRIBE OUTPUT: a query with the statement's columns and no rows, and then its own rows. */
bergy_status bergy_trino_output_query(const char **out, const bergy_trino_job *job,
                                      bergy_parser *parser, bergy_error *err);
bergy_values *bergy_trino_describe_output(bergy_arena *arena, bergy_columns columns);

#endif

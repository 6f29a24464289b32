/* Filters that only compare columns with literals. Reading them takes no engine. */
#ifndef BERGY_SQL_PLAIN_FILTER_H
#define BERGY_SQL_PLAIN_FILTER_H

#include "format/expression.h"
#include "sql/parser.h"

/**
 * A bound filter that selects the same rows as the SQL does in UTC. NULL if the SQL is not that
 * plain, or is wrong: bergy_where_read() then reads it, or says why not.
 */
const bergy_expression *bergy_plain_filter(bergy_span expression, const bergy_schema *schema);

#endif

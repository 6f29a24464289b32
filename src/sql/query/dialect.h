/* Spark's and Trino's spellings of names, types and literals, as DuckDB's. */
#ifndef BERGY_SQL_QUERY_DIALECT_H
#define BERGY_SQL_QUERY_DIALECT_H

#include "sql/query/draft.h"

/** What it does not recognise, it leaves for DuckDB to judge. */
void bergy_dialect_translate(bergy_draft *draft);

#endif
